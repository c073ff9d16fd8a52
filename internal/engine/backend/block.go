package backend

import (
	"cmp"
	"math"
	"slices"
)

// Block is a run of consecutive samples, in the signals' own units, and what to do with it.
// A block of no rows only makes its Changes, and so rescales or resets any list of filters.
type Block struct {
	Rows int
	// In is Rows × Spec.Channels. NaN and ±Inf are missing samples.
	In []float32
	// Out is Rows × Spec.Width, and gets what Shape.Finish and Spec.Outputs say.
	Out []float32
	// Scores is nil or shaped like Out. Where a filter that reads its own past took the sample for an impulse,
	// it gets |e| in deviations, and elsewhere 0.
	Scores []float32
	// Deviations is nil or shaped like Out. It gets the running deviation of the filter's error before the row.
	Deviations []float32

	// Lengths is nil, or gives how many of the rows each filter has. Past its length a filter is idle: its
	// state stands still, its Out and Deviations are NaN, and its Scores are 0.
	Lengths []int
	// Changes are in the order of CompareChanges. A source of a filter has at most one at each row.
	Changes []Change
	Mode    Mode
	// FreeRun has a block in the mode Ahead leave its inputs and predictions in the delay lines, for the next to go on from.
	FreeRun bool
}

// MovesPast reports whether the block leaves the filters' delay lines changed.
func (b *Block) MovesPast() bool { return b.Mode != Ahead || b.FreeRun }

// Change gives one source of a filter new units, before a row of a block.
type Change struct {
	Filter int
	// Row is at most the filter's length, at which the change follows the last row.
	Row    int
	Source int
	Kind   ChangeKind
	Units  Calibration
}

// CompareChanges orders changes by filter, then by row, then by source.
func CompareChanges(a, b Change) int {
	return cmp.Or(cmp.Compare(a.Filter, b.Filter), cmp.Compare(a.Row, b.Row), cmp.Compare(a.Source, b.Source))
}

// Length returns how many of the rows a filter has.
func (b *Block) Length(filter int) int {
	if b.Lengths == nil {
		return b.Rows
	}
	return b.Lengths[filter]
}

// ChangesOf returns a filter's part of Changes.
func (b *Block) ChangesOf(filter int) []Change {
	from := b.changesBefore(filter)
	to := from
	for to < len(b.Changes) && b.Changes[to].Filter == filter {
		to++
	}
	return b.Changes[from:to]
}

// ChangesAny reports whether any filter from first to last has a change.
func (b *Block) ChangesAny(first, last int) bool {
	from := b.changesBefore(first)
	return from < len(b.Changes) && b.Changes[from].Filter <= last
}

func (b *Block) changesBefore(filter int) int {
	n, _ := slices.BinarySearchFunc(b.Changes, filter, func(c Change, filter int) int { return cmp.Compare(c.Filter, filter) })
	return n
}

// MarkIdle writes the rows past a filter's length, in a block that is the given number of filters wide.
func (b *Block) MarkIdle(filter, filters int) {
	missing := float32(math.NaN())
	for row := b.Length(filter); row < b.Rows; row++ {
		at := row*filters + filter
		b.Out[at] = missing
		if b.Scores != nil {
			b.Scores[at] = 0
		}
		if b.Deviations != nil {
			b.Deviations[at] = missing
		}
	}
}
