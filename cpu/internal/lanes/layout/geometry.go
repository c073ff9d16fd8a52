package layout

import (
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// Geometry is the part of the layout that depends on the shape. Every field is an int, for the assembly.
type Geometry struct {
	Rule, HasMatrix, Linear, Paired, Change, Centred, Capped int
	// Along is the width of the vectors that lie along a large filter. It is 0 if each lane is a filter.
	Along int
	// Inputs counts the sources besides the target.
	Inputs, Taps int
	// Consecutive is 1 if the taps lie side by side in the history.
	Consecutive int
	// The cosines are worked out in Batches of PerBatch. Padded is the features and the zeros that follow them.
	Cosines, Batches, PerBatch, Padded int
	// In the history, Newer is 1−Horizon: the way from a tap to the one that a forecast reads. Forecasts is
	// the place of the newest forecast, and Due that of the one for the current row.
	Newer, Forecasts, Due int
	// Scalars and History are the lengths of the two parts of a past.
	Scalars, History int
	// W, S, P and Matrix are slots of a group, which has GroupSlots. The matrix has Triangle.
	W, S, P, Matrix, Triangle, GroupSlots int
	// Bands is the number of bands in the matrix of a large filter.
	Bands int
	// EvenUpdate and OddUpdate are the vectors u of the last pass over R in each Turn. Each stands for R += u uᵀ.
	EvenUpdate, OddUpdate int
	// Span is the room for a vector.
	Span int
	// A centred filter has these slots too. Centring is the first of its scalars.
	Mean, Rest, Smooth, Centring int
	// Q, ColumnSums, BandSums, X and Past are slots of the scratch, which has ScratchSlots. The kernel works on a
	// copy of the group's past. Its scalars are at Past, and its history moves back from the end of the scratch.
	Q, ColumnSums, BandSums, X, Past, ScratchSlots int
}

// NewGeometry lays out a shape, with the given Along.
func NewGeometry(s backend.Shape, along int) Geometry {
	history := s.History()
	g := Geometry{
		Rule: int(s.Rule), HasMatrix: Flag(s.Rule.HasMatrix()), Linear: Flag(s.Linear), Change: Flag(s.Change),
		Centred: Flag(s.Centred), Capped: Flag(s.Capped), Paired: Flag(s.Paired), Along: along,
		Inputs: s.Sources() - 1, Taps: len(s.Taps), Cosines: s.Cosines, PerBatch: Batch,
		Newer: 1 - s.Horizon, Forecasts: history.Forecasts, Due: history.Length - 1,
		Scalars: Sources + s.Sources()*SourceSlots, History: history.Length,
	}
	if g.Taps > 0 {
		first := history.Taps[0]
		g.Consecutive = Flag(slices.Equal(history.Taps, backend.Consecutive(first, first+g.Taps)))
	}
	rows := Panel
	if along > 0 {
		rows, g.PerBatch = Strip, AlongBatch
	}
	g.Padded = scalar.RoundUp(s.Features(), rows)
	g.Batches = scalar.CeilDiv(g.Cosines, g.PerBatch)
	// Vectors that are walked together are kept from lying a multiple of 4 KiB apart, where a processor
	// takes a load for dependent on a store.
	g.Span = g.Padded + rows
	g.layOutGroup()
	g.layOutScratch()
	return g
}

// take returns the first of n more slots, of which *used are taken. In a large filter it starts a cache line.
func (g *Geometry) take(used *int, n int) int {
	first := *used
	if g.Along > 0 {
		first = scalar.RoundUp(first, Line)
	}
	*used = first + n
	return first
}

func (g *Geometry) layOutGroup() {
	used := Past + g.Scalars + g.History
	g.W = g.take(&used, g.Span)
	if g.Centred == 1 {
		g.Mean = g.take(&used, g.Span)
		g.Rest = g.take(&used, g.Span)
		g.Smooth = g.take(&used, g.Span)
		g.Centring = g.take(&used, backend.CentringScalars)
	}
	if g.HasMatrix == 1 {
		g.Triangle = g.Padded * (g.Padded + 1) / 2
		if g.Along > 0 {
			g.Triangle = stripStart(g.Padded)
			g.Bands = scalar.CeilDiv(g.Triangle, bandSize)
		}
		g.S = g.take(&used, g.Span)
		g.P = g.take(&used, g.Span)
		g.EvenUpdate = g.take(&used, g.Span)
		g.OddUpdate = g.take(&used, g.Span)
		g.Matrix = g.take(&used, g.Triangle)
	}
	g.GroupSlots = g.take(&used, 0)
}

func (g *Geometry) layOutScratch() {
	// The last batch of cosines runs past the features, and in a large filter so may a vector of taps.
	used := Z + g.Padded + g.PerBatch
	g.Q = g.take(&used, g.Span)
	if g.Along > 0 {
		g.ColumnSums = g.take(&used, g.Padded/Quad*Strip)
		g.BandSums = g.take(&used, g.Bands*g.Padded)
	}
	g.X = g.take(&used, g.Taps)
	g.Past = g.take(&used, g.Scalars+TileRows+g.History)
	g.ScratchSlots = used
}

// TableLen is the length of a feature table: for each batch, its phases and then its frequencies for each tap.
// An entry is a float32 if the group's filters share the table, and otherwise a slot.
func (g *Geometry) TableLen() int { return g.Batches * (g.Taps + 1) * g.PerBatch }
