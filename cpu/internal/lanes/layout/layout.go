// Package layout says where the float32 backend keeps each value. The backend and the generator of its
// assembly both read it.
//
// Memory is counted in slots. A slot is one vector register's worth of float32: the same quantity for each
// of the filters in a group.
package layout

import "github.com/rffbank/rffbank/internal/backend"

const (
	// Panel is the number of rows of R that are walked together. The features are padded with zeros to a
	// multiple of it.
	Panel = 4
	// Tile is the number of cosines that are worked out together.
	Tile = 8
	// SpinSums is the multiply-adds in a round of the loop that measures the ceiling: enough to hide their latency.
	SpinSums = 12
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
	Decay
	Delta
	Held
	// Channels is the target's ChannelSlots, which those of each input follow.
	Channels
)

// The slots of one channel.
const (
	Centre = iota
	Scale
	Gain
	Variance
	Run
	ChannelSlots
)

// The slots at the start of a worker's scratch: constants, and values of the current step.
const (
	Zero = iota
	One
	Two
	MinusTwo
	Quarter
	// AbsMask has every bit but the sign.
	AbsMask
	Largest
	MinusLargest
	Limit
	MinusLimit
	Tiny
	RestartRatio
	RidgeShare
	FoldBelow
	MaxRun
	SpentRun
	GrossSquare
	GaugeRate
	GaugeKeep
	ImpulseShare
	ErrorFloor
	JumpFloor
	GapReach
	ControlCap
	MinusControlCap
	// LeastExponent keeps a power of two normal.
	LeastExponent
	// LinearGain is 1/√n.
	LinearGain
	// Target is d, or NaN where it is missing. Prediction is y.
	Target
	Prediction
	// Theta is θ, Weight is θ/Decay, PP is p·p and SS is s·s.
	Theta
	Weight
	// OwedWeight and Geometry.OwedZ are an update of R that the last row did not store.
	OwedWeight
	PP
	SS
	// Health is 0 in a lane whose model is finite, and otherwise NaN.
	Health
	// Sine and Exp2 are the coefficients of polynomials. Those of Sine include the cosines' gain.
	Sine
	Exp2 = Sine + SineTerms
	// Z is the features. Geometry.Q follows them.
	Z = Exp2 + Exp2Terms
)

// The lengths of the polynomials.
const (
	SineTerms = 5
	Exp2Terms = 7
)

// Geometry is the part of the layout that depends on the shape. Every field is an int, for the assembly.
type Geometry struct {
	Rule                         int
	Sources, Lags, Depth, Inputs int
	Cosines, Tiles, Padded       int
	Linear, Change               int
	// Line, W, S, P and Matrix are slots of a group, which has GroupSlots.
	Line, W, S, P, Matrix, GroupSlots int
	// Q and OwedZ are slots of the scratch, which has ScratchSlots.
	Q, OwedZ, ScratchSlots int
}

// NewGeometry lays out a shape.
func NewGeometry(s backend.Shape) Geometry {
	g := Geometry{
		Rule: int(s.Rule), Sources: s.Sources, Lags: s.Lags, Depth: s.Depth(), Inputs: s.Inputs(), Cosines: s.Cosines,
		Tiles: (s.Cosines + Tile - 1) / Tile, Padded: (s.Features() + Panel - 1) / Panel * Panel,
		Linear: Flag(s.Linear), Change: Flag(s.Change),
	}
	// Vectors that are walked together are kept from lying a multiple of 4 KiB apart, where a processor
	// takes a load for dependent on a store.
	span := g.Padded + Panel
	g.Line = Channels + (1+s.Sources)*ChannelSlots
	g.W = g.Line + s.Lines()*s.Depth()
	g.GroupSlots = g.W + span
	if s.Rule.HasMatrix() {
		g.S, g.P, g.Matrix = g.W+span, g.W+2*span, g.W+3*span
		g.GroupSlots = g.Matrix + g.Padded*(g.Padded+1)/2
	}
	g.Q = Z + g.Padded + Tile
	g.OwedZ = g.Q + span
	g.ScratchSlots = g.OwedZ + g.Padded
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

// TableLen is the length of a feature table: for each tile, its Tile phases and then Tile frequencies for
// each input. An entry is a float32 if the group's filters share the table, and otherwise a slot.
func (g *Geometry) TableLen() int { return g.Tiles * (g.Inputs + 1) * Tile }

// Call is one run of a kernel over some rows of one group.
type Call struct {
	Geometry
	Group, Scratch, Table []float32
	// In has 1+Sources slots a row, the target first. Out and Scores have one.
	In, Out, Scores []float32
	// SharedTable and Frozen are 0 or 1.
	SharedTable, Frozen int
	// The kernel advances Row to Rows. It stops early after a row that leaves a NaN in Health.
	Row, Rows int
	// Owing is 1 while R lacks an update. It is 0 outside the kernel.
	Owing int
}

// Flag is a bool as the assembly reads it.
func Flag(on bool) int {
	if on {
		return 1
	}
	return 0
}
