// Package backend is the contract between a bank and the code that steps its filters.
//
// A backend does whatever happens at every sample. It takes raw samples, keeps each filter's units, delay lines
// and model, and writes the job's finished output. Its filters may have any number of shapes, and all of them
// run at the same time. The reference in package cpu defines the step, and package conformance holds every
// other backend to it.
//
// On one backend a filter's output and state are bit-identical whatever the block sizes, the other filters,
// and the points at which its state is exported and imported again.
package backend

// Backend steps the filters of one Spec. Calls come one at a time, from any goroutine, with slices of the
// right length. After an error the state is undefined, and only Close may be called.
type Backend interface {
	// Step runs every filter over the block. It allocates nothing once it has seen a block like it.
	Step(b Block) error
	// Export fills states[k], made by Shape.NewState, from filter filters[k]. A nil Matrix is left out.
	Export(filters []int, states []State) error
	// Import replaces the state of filter filters[k] with states[k]. A nil Matrix stands for zeros.
	// No filter is listed twice.
	Import(filters []int, states []State) error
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
