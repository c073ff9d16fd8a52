package recording

import (
	"math"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// Block is a run of rows of the selected channels. [Reader.Read] fills as many rows as the capacity
// of Data holds, so a caller may supply the memory: &Block{Data: buffer}.
type Block struct {
	Start    int64     // the number of the first row, counting any absent ones before it
	Rows     int       // rows read
	Channels int       // values a row
	Data     []float32 // Data[row*Channels+column]; NaN is missing
	// AfterBreak says that the first row is among the channels' Breaks. No block reaches across one.
	AfterBreak bool
	// OnlyShown says that the rows belong to the next piece of an array, and are not to be stepped or written.
	OnlyShown bool

	// held has the source's rows, with their times and exact values. They are the block's own, unless it is rearranged.
	held format.Block
	// These are empty unless it is. rowOf has the row of held at each of the block's, or absent. stepOf is the reverse,
	// with place.Repeated or place.Stale for a row that has no step.
	rowOf, stepOf []int32
	// absentSeries has the series of each absent row of a live table.
	absentSeries []*format.Series
	// spare is the memory of held's samples in a rearranged block.
	spare []float32
}

// absent stands in rowOf for a step that the source has no row for.
const absent = -1

func (b *Block) isRearranged() bool { return len(b.rowOf)+len(b.stepOf) > 0 }

// heldRow returns the row of held that one of the block's is, or absent.
func (b *Block) heldRow(row int) int {
	if b.isRearranged() {
		return int(b.rowOf[row])
	}
	return row
}

// Time returns a sample's time: the source's own text if it has any, else seconds from the rate, else the row number.
// It is empty where the source has no row. The column matters only in a long table, where each series has its own times.
func (b *Block) Time(row, column int) string {
	if row = b.heldRow(row); row == absent {
		return ""
	}
	return b.held.Time(row, column)
}

// IsAbsent reports whether the source has no row for a step. A long table that is not live shows that only with [Options.Exact].
func (b *Block) IsAbsent(row, column int) bool {
	return b.heldRow(row) == absent || len(b.held.Absent) > 0 && b.held.Absent[row*b.Channels+column]
}

// Value returns a sample as precisely as it was read, with any offset: beyond float32 only with [Options.Exact].
func (b *Block) Value(row, column int) float64 {
	if row = b.heldRow(row); row == absent {
		return math.NaN()
	}
	return b.held.Value(row, column)
}

// Series returns the series of a row of a live table. Series are numbered from 0 as they appear.
func (b *Block) Series(row int) (index int, name string) {
	if b.heldRow(row) == absent {
		return b.absentSeries[row].Index, b.absentSeries[row].Name
	}
	series := b.held.Series[b.heldRow(row)]
	return series.Index, series.Name
}

// show makes the exported fields those of held.
func (b *Block) show() {
	b.Start, b.Rows, b.Channels, b.Data = b.held.Start, b.held.Rows, b.held.Channels, b.held.Data
	b.rowOf, b.stepOf = b.rowOf[:0], b.stepOf[:0]
}
