package format

import (
	"math"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/internal/fileio/sheet"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording/internal/clock"
)

// Block is a run of rows of the chosen channels.
type Block struct {
	Start    int64     // the file's row number of the first row
	Rows     int       // rows read
	Channels int       // values a row
	Data     []float32 // Data[row*Channels+column]; NaN is missing

	// These parallel Data. Each is empty unless the read is exact and the source needs it.
	Exact    []float64
	Integers []uint64 // 64-bit integers, which a float64 would round
	Cells    []string // decimal text, which may have any number of digits
	Absent   []bool   // the steps that a series of a long table has no row for

	Times     []string // TimeWidth cells a row
	TimeWidth int
	Long      bool // Times has a cell for each channel, not for each time column
	// Told has the time of each row of a wide or live table that has a clock. The Reader fills it in.
	Told []clock.Time
	Rate float64
	// Series has the series of each row of a live table.
	Series []*Series

	// Offsets is nil, or has by column what has been taken off Data.
	Offsets []float64
}

// Series is one series of a long table.
type Series struct {
	Index int // in order of appearance
	Name  string
	Cells []string // in the columns that name it
	// Offset is taken off its samples in a live table.
	Offset float64
}

// Time returns a sample's time: the source's own text if it has any, else seconds from the rate, else the row number.
func (b *Block) Time(row, column int) string {
	switch {
	case b.TimeWidth > 0 && b.Long:
		return b.Times[row*b.TimeWidth+column]
	case b.TimeWidth > 0:
		return strings.Join(b.Times[row*b.TimeWidth:][:b.TimeWidth], " ")
	case b.Rate > 0:
		return strconv.FormatFloat(float64(b.Start+int64(row))/b.Rate, 'f', -1, 64)
	}
	return strconv.FormatInt(b.Start+int64(row), 10)
}

// AppendTimes appends a row's cells under Output.TimeNames.
func (b *Block) AppendTimes(cells []string, row int) []string {
	if b.TimeWidth > 0 && !b.Long {
		return append(cells, b.Times[row*b.TimeWidth:][:b.TimeWidth]...)
	}
	if b.TimeWidth > 0 || b.Rate > 0 {
		// In a long table each series has its own, and the first stands for the row.
		return append(cells, b.Time(row, 0))
	}
	return cells
}

// Value returns a sample as precisely as it was read.
func (b *Block) Value(row, column int) float64 {
	i := row*b.Channels + column
	if len(b.Exact) > 0 {
		return b.Exact[i]
	}
	if offset := b.Offset(row, column); offset != 0 {
		return offset + float64(b.Data[i])
	}
	return float64(b.Data[i])
}

// Offset returns what has been taken off a sample of Data.
func (b *Block) Offset(row, column int) float64 {
	switch {
	case b.Offsets != nil:
		return b.Offsets[column]
	case len(b.Series) > 0:
		return b.Series[row].Offset
	}
	return 0
}

// Set stores the sample at a place in Data.
func (b *Block) Set(i int, v float64) {
	b.Data[i] = float32(v)
	if len(b.Exact) > 0 {
		b.Exact[i] = v
	}
	if len(b.Absent) > 0 {
		b.Absent[i] = false
	}
}

// Blank makes every sample absent, and every time empty.
func (b *Block) Blank() {
	fill(b.Data, float32(math.NaN()))
	fill(b.Exact, math.NaN())
	fill(b.Absent, true)
	clear(b.Times)
}

// fill sets every element, at the speed of a copy.
func fill[T any](values []T, v T) {
	for n := copy(values, []T{v}); n < len(values); {
		n += copy(values[n:], values[:n])
	}
}

// SetText stores a cell of text, as a number or as a label's code.
func (b *Block) SetText(row, column int, text string, style cell.Style, chosen *Selection) error {
	i := row*b.Channels + column
	if chosen.IsLabel(column) {
		code, err := chosen.Labels[column].Code(sheet.Unprotect(text))
		b.Set(i, code)
		return err
	}
	v, plain, err := style.Read(text)
	b.Set(i, v)
	if len(b.Cells) > 0 {
		b.Cells[i] = plain
	}
	return err
}
