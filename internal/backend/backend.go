// Package backend is the contract between a bank and the code that steps its filters.
//
// A backend holds filters of one [Shape]. It takes raw samples, and keeps each filter's calibration, delay
// lines and model. The reference in package cpu defines the step; package conformance holds every other
// backend to it. What needs no feedback from a filter (calibrating, recalibrating, delaying, mixing shapes,
// checkpoints) is done once, in package bank, through Export and Import.
//
// On one backend a filter's output and state are bit-identical whatever the block sizes, the other filters,
// and the points at which its state is exported and imported again.
package backend

// Backend steps the filters of one Spec. Calls come one at a time, from any goroutine, with slices of the
// right length. After an error from Step the state is undefined, and only Close may be called.
type Backend interface {
	// Step runs every filter over the block. It allocates nothing once it has seen a block as large.
	Step(b Block) error
	// Export fills states, made by Shape.NewStates, from the filters that start at index first.
	// A nil Matrix is left out.
	Export(first int, states []State) error
	// Import replaces the state of the filters that start at index first. A nil Matrix stands for zeros.
	Import(first int, states []State) error
	// Close frees what the backend holds.
	Close() error
}

// Pinner is a Backend that moves some memory faster than the rest.
type Pinner interface {
	// NewBuffer returns n zeros that Step transfers, whole or in part, with no copy on the host.
	// After Close the slice is ordinary memory.
	NewBuffer(n int) ([]float32, error)
}

// Factory makes a backend whose filters all start from Shape.NewState.
type Factory func(Spec) (Backend, error)

// Block is a run of consecutive samples, in the signals' own units.
type Block struct {
	Rows int
	// In is Rows × Spec.Channels. NaN and ±Inf are missing samples.
	In []float32
	// Out is Rows × len(Spec.Filters): each prediction, made before the row's target is seen.
	// With a horizon H it is the forecast for H−1 rows later.
	Out []float32
	// Scores is nil or shaped like Out. It gets e²/variance where an own-past filter took the sample for
	// an impulse, and 0 elsewhere.
	Scores []float32
	// Frozen stops learning. Delay lines and their repair go on.
	Frozen bool
}
