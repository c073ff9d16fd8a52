// Package layout says where the float32 backend keeps each value. The backend and the generator of its
// kernels both read it.
//
// Memory is counted in slots. A slot is one vector register's worth of float32: the same quantity for each
// of the filters in a group.
package layout

import "github.com/rffbank/rffbank/internal/backend"

const (
	// Panel is the number of rows of R that are walked together. The features are padded with zeros to a
	// multiple of it.
	Panel = 4
	// Batch is the number of cosines that are worked out together.
	Batch = 8
	// SpinSums is the multiply-adds in a round of the loop that measures the ceiling: enough to hide their latency.
	SpinSums = 12
	// SineTerms is the length of the polynomial for a sine.
	SineTerms = 5
)

// The slots at the start of a group.
const (
	Forget = iota
	// Gamma holds γ² under Cauchy, −log₂e/2γ² under Correntropy, and 4γ under the control rules.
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
	// Theta is θ, Weight is θ/Decay, PP is p·p and SS is s·s.
	Theta
	Weight
	PP
	SS
	// OwedWeight and Geometry.OwedZ are an update of R that the last row did not store.
	OwedWeight
	// Health is 0 in a lane whose model is finite, and otherwise NaN.
	Health
	// Sine is the coefficients of the polynomial, lowest power first, times the cosines' gain.
	Sine
	// Z is the features.
	Z = Sine + SineTerms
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

// Geometry is the part of the layout that depends on the shape. Every field is an int, for the assembly.
type Geometry struct {
	Rule, HasMatrix, Linear, Change, Centred, Capped int
	// Inputs counts the sources besides the target.
	Inputs, Taps             int
	Cosines, Batches, Padded int
	// In the history, Newer is 1−Horizon: the way from a tap to the one that a forecast reads. Forecasts is
	// the place of the newest forecast, and Due that of the one for the current row.
	Newer, Forecasts, Due int
	// Scalars and History are the lengths of the two parts of a past.
	Scalars, History int
	// W, S, P and Matrix are slots of a group, which has GroupSlots. The matrix has Triangle.
	W, S, P, Matrix, Triangle, GroupSlots int
	// A centred filter has these slots too. Centring is the first of its scalars.
	Mean, Rest, Smooth, Centring int
	// Q, OwedZ, X and Past are slots of the scratch, which has ScratchSlots. The kernel works on a copy of
	// the group's past. Its scalars are at Past, and its history moves back from the end of the scratch.
	Q, OwedZ, X, Past, ScratchSlots int
}

// NewGeometry lays out a shape.
func NewGeometry(s backend.Shape) Geometry {
	history := s.History()
	g := Geometry{
		Rule: int(s.Rule), HasMatrix: Flag(s.Rule.HasMatrix()), Linear: Flag(s.Linear), Change: Flag(s.Change),
		Centred: Flag(s.Centred), Capped: Flag(s.Capped),
		Inputs: s.Sources() - 1, Taps: len(s.Taps),
		Cosines: s.Cosines, Batches: (s.Cosines + Batch - 1) / Batch, Padded: (s.Features() + Panel - 1) / Panel * Panel,
		Newer: 1 - s.Horizon, Forecasts: history.Forecasts, Due: history.Length - 1,
		Scalars: Sources + s.Sources()*SourceSlots, History: history.Length,
	}
	// Vectors that are walked together are kept from lying a multiple of 4 KiB apart, where a processor
	// takes a load for dependent on a store.
	span := g.Padded + Panel
	g.W = Past + g.Scalars + g.History
	g.GroupSlots = g.W + span
	if s.Rule.HasMatrix() {
		g.S, g.P, g.Matrix = g.W+span, g.W+2*span, g.W+3*span
		g.Triangle = g.Padded * (g.Padded + 1) / 2
		g.GroupSlots = g.Matrix + g.Triangle
	}
	if s.Centred {
		g.Mean, g.Rest, g.Smooth, g.Centring = g.GroupSlots, g.GroupSlots+span, g.GroupSlots+2*span, g.GroupSlots+3*span
		g.GroupSlots = g.Centring + backend.CentringScalars
	}
	g.Q = Z + g.Padded + Batch
	g.OwedZ = g.Q + span
	g.X = g.OwedZ + g.Padded
	g.Past = g.X + g.Taps
	g.ScratchSlots = g.Past + g.Scalars + TileRows + g.History
	return g
}

// Element is the slot of R[i][j ≤ i], counted from Geometry.Matrix. Each panel of rows is stored column by
// column, in the order in which it is walked, and ends with its triangle on the diagonal.
func Element(i, j int) int {
	top := i / Panel * Panel
	start := top * (top + 1) / 2
	if j < top {
		return start + j*Panel + i - top
	}
	column := j - top
	return start + top*Panel + column*Panel - column*(column-1)/2 + i - j
}

// TableLen is the length of a feature table: for each batch, its Batch phases and then Batch frequencies for
// each tap. An entry is a float32 if the group's filters share the table, and otherwise a slot.
func (g *Geometry) TableLen() int { return g.Batches * (g.Taps + 1) * Batch }

// Call is one run of a kernel over some rows of one group.
type Call struct {
	Geometry
	Group, Scratch, Table, Tile []float32
	// LinePlaces has the place in the history of each input's line, and TapPlaces that of each tap.
	LinePlaces, TapPlaces []int
	// Finish is a backend.Finish. The others are 0 or 1.
	Finish, SharedTable, Learning, WantsScores, WantsDeviations int
	// Anchor is Rest if the Finish is Explained, and otherwise Mean.
	Anchor int

	// Row is the tile's next row, and Left counts the rows to go. The kernel stops early after a row that leaves
	// a NaN in Health.
	Row, Left int
	// Newest is the slot of the scratch at which the history starts.
	Newest int
	// Pass is the kind of the last pass over R. It is Storing outside the kernel.
	Pass int
}

// The kinds of pass over R.
const (
	// Storing makes the row's update and stores it.
	Storing = iota
	// Owing uses the row's update without storing it.
	Owing
	// Repaying makes the owed update and the row's own, and stores both.
	Repaying
)

// Flag is a bool as a kernel reads it.
func Flag(on bool) int {
	if on {
		return 1
	}
	return 0
}
