package layout

import "github.com/rffbank/rffbank/internal/engine/leak"

// A group of cancel's targets has a slot for each of leak.Target.Fields.

// Chunk is the number of a run's rows that are worked on together.
const Chunk = 8

// The slots of the scratch for such a group.
const (
	// Counted is the number of rows that count in the run's lesson, and PerSpread is 1 over the samples' mean size.
	Counted = iota
	PerSpread
	// These have a slot for each row. Present is 1 where it counts, and Paired where the one before does too.
	Present
	Paired  = Present + leak.RunRows
	Centred = Paired + leak.RunRows
	Errors  = Centred + leak.RunRows
	// Results has the estimates, and then the outputs.
	Results = Errors + leak.RunRows
	// Scoring has leak.StandingNumbers slots for each standing.
	Scoring = Results + leak.RunRows
)

// The slots of one standing in Scoring.
const (
	// Score is its power, then its loss, and then its claim.
	Score = iota
	Handicap
)

// Leaks is the part of a Call that cancel's kernels read. A place counts slots, or float32s if it is in the run.
type Leaks struct {
	// Run is a leak run, of which the rows FirstRow … EndRow−1 are to be output. Fades has Carry's share in each row.
	Run, Fades       []float32
	FirstRow, EndRow int
	// Chunks is the number in a run.
	Chunks int
	// Standings counts their slots. The mix is at MixAt, and has MixCount slots. MovesAt is the plan's.
	Standings, MixAt, MixCount, MovesAt int
	// Changes has room for any candidate's weights.
	Changes []float32
	// MixPlaces has three numbers for each standing: the place of its weights, that of their mix, and their count.
	MixPlaces []int
	Pupil
	Product
}

// Pupil is the candidate that is learning.
type Pupil struct {
	// StandingAt is measured from the first standing.
	StandingAt, WeightsAt, WeightCount int
	FeaturesAt, LessonAt               int
	// Steps is 0 or 1.
	Steps int
}

// Product is one row or four of a leak.Product. Factors has its Keep and Gain.
type Product struct {
	To, A, B, Factors                                 []float32
	ToStride, ADown, AAcross, BStride, Depth, Columns int
}
