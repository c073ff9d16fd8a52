package signalfile

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Block is a run of rows of the selected channels. [Reader.Read] fills as many rows as the capacity
// of Data holds, so a caller may supply the memory: &Block{Data: buffer}.
type Block struct {
	Start    int64     // the file's row number of the first row
	Rows     int       // rows read
	Channels int       // values a row
	Data     []float32 // Data[row*Channels+column]; NaN is missing

	// These parallel Data. Each is empty unless the read is exact and the source needs it.
	exact    []float64
	integers []uint64 // 64-bit integers, which a float64 would round
	cells    []string // decimal text, which may have any number of digits

	times     []string // timeWidth cells a row
	timeWidth int
	long      bool // times has a cell for each channel, not for each time column
	rate      float64

	precision precision // nil once the first rows are past
}

// Time returns a sample's time: the source's own text if it has any, else seconds from the rate,
// else the row number. The column matters only in a long table, where each series has its own times.
func (b *Block) Time(row, column int) string {
	switch {
	case b.timeWidth > 0 && b.long:
		return b.times[row*b.timeWidth+column]
	case b.timeWidth > 0:
		return strings.Join(b.times[row*b.timeWidth:][:b.timeWidth], " ")
	case b.rate > 0:
		return strconv.FormatFloat(float64(b.Start+int64(row))/b.rate, 'f', -1, 64)
	}
	return strconv.FormatInt(b.Start+int64(row), 10)
}

// Value returns a sample as precisely as it was read: beyond float32 only with [Options.Exact].
func (b *Block) Value(row, column int) float64 {
	i := row*b.Channels + column
	if len(b.exact) > 0 {
		return b.exact[i]
	}
	return float64(b.Data[i])
}

func (b *Block) set(i int, v float64) {
	b.Data[i] = float32(v)
	if len(b.exact) > 0 {
		b.exact[i] = v
	}
	if b.precision != nil && b.checksPrecision(i/b.Channels) {
		b.precision.add(i%b.Channels, v)
	}
}

func (b *Block) checksPrecision(row int) bool {
	return b.precision != nil && b.Start+int64(row) < precisionRows
}

func (b *Block) setCell(i int, v float64, text string) {
	b.set(i, v)
	if len(b.cells) > 0 {
		b.cells[i] = text
	}
}

// resized returns a slice of length n, in s's memory if it fits.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func isNaN32(v float32) bool { return math.IsNaN(float64(v)) }
