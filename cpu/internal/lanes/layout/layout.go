// Package layout says where the float32 backend keeps each value. The backend and the generator of its
// kernels both read it.
//
// Memory is counted in slots. A slot is one vector register's worth of float32: the same quantity for each
// of the filters in a group. A large filter is a group by itself, and its slots are single float32s.
package layout

const (
	// Panel is the number of rows of R that are walked together. The features are padded with zeros to a
	// multiple of it.
	Panel = 4
	// Batch is the number of cosines that are worked out together.
	Batch = 8
	// Line is the float32s in a cache line.
	Line = 16
	// LookAhead is how many float32s early a cold pass asks for R: about what memory delivers within its latency.
	LookAhead = 2048
	// SpinProducts is the multiply-adds in a round of the loop that measures the ceiling: enough to hide their latency.
	SpinProducts = 24
	// SineTerms is the length of the polynomial for a sine.
	SineTerms = 5
)

// The slots at the start of a group.
const (
	Forget = iota
	// Gamma holds γ² under Cauchy and Kalman, −log₂e/2γ² under Correntropy, and 4γ under the control rules.
	Gamma
	Ridge
	Rate
	// Threshold is squared.
	Threshold
	CentringRate
	Smoothing
	Recovery
	Decay
	Delta
	// Past is the start of the filters' past: its scalars, and then a backend.History.
	Past
)

// The scalars of a past.
const (
	Held = iota
	// Sources is the target's SourceSlots, which those of each input follow.
	Sources
)

// The scalars of a centred filter, in the order of backend.Centring.Scalars.
const (
	TargetMean = iota
	Size
	Best
	Age
)

// The slots of one source.
const (
	Centre = iota
	Scale
	Gain
	Variance
	Run
	SourceSlots
)

// The slots at the start of a worker's scratch: values that depend on the shape, and those of the current step.
const (
	Limit = iota
	MinusLimit
	// LinearGain is 1/√n.
	LinearGain
	// Widening is backend.Shape.Widening.
	Widening
	// Reach is backend.GapReach, or +Inf when running ahead.
	Reach
	// Target is d, or NaN where it is missing. Prediction is y.
	Target
	Prediction
	// ForgetNow, GammaNow and RidgeNow are λ, γ² and ρ in this step. Width is the γ that follows the error.
	ForgetNow
	GammaNow
	RidgeNow
	Width
	// Theta is θ, Root is √(θ/Decay), ZP is z·p, PP is p·p and SS is s·s.
	Theta
	Root
	ZP
	PP
	SS
	// Health is 0 in a lane whose model is finite, and otherwise NaN.
	Health
	// Sine is the coefficients of the polynomial, lowest power first, times the cosines' gain.
	Sine
	// Spare is where a large filter keeps what a pass over R has no registers for. It starts a cache line.
	Spare = (Sine + SineTerms + Line - 1) / Line * Line
	// Z is the features.
	Z = Spare + 2*Panel*Strip
)

// A tile holds some rows of a block for one group. These are its columns, which lie TileStride slots apart.
const (
	Out = iota
	Scores
	Deviations
	// Samples is the target's column, which that of each input follows.
	Samples
)

const (
	// TileRows is the most rows in a tile.
	TileRows = 64
	// TileStride is odd, so that the columns do not compete for the same sets of the cache.
	TileStride = TileRows + 1
)

// Call is one run of a kernel over some rows of one group.
type Call struct {
	Geometry
	Leaks
	Group, Scratch, Table, Tile []float32
	// LinePlaces has the place in the history of each input's line, and TapPlaces that of each tap.
	LinePlaces, TapPlaces []int
	// BandsDown lists the bands of a large filter from the top of its matrix, and BandsUp from the bottom.
	BandsDown, BandsUp []int
	// Finish is a backend.Finish. The others are 0 or 1.
	Finish, SharedTable, Learning, WantsScores, WantsDeviations int
	// Anchor is Rest if the Finish is Explained, and otherwise Mean.
	Anchor int

	// Row is the tile's next row, and Left counts the rows to go. The kernel stops early after a row that leaves
	// a NaN in Health.
	Row, Left int
	// Newest is the slot of the scratch at which the history starts.
	Newest int
	// Turn is 0 if the next pass over R stores its even columns, and 1 if it stores the odd ones.
	Turn int
	// Cold is 1 until the first pass over a group's matrices, which must bring them into cache.
	Cold int
	// Prefetched is how many slots of a cold group are asked for before its first row.
	Prefetched int
}

// Flag is a bool as a kernel reads it.
func Flag(on bool) int {
	if on {
		return 1
	}
	return 0
}
