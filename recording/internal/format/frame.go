package format

import (
	"math"
	"strconv"

	"github.com/rffbank/rffbank/internal/fileio/sheet"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Frame pairs a job's results with the block that they came from, and decides what each sample is:
// the result, the source's exact original, or a label. Its columns are the output's.
type Frame struct {
	Block     *Block
	Values    []float32
	Columns   []int // the block's column for each of the output's
	Exact     bool
	Stored    sample.Type // as in the Source
	Classes   [][]string  // by output column; nil if the results are numbers
	Offsets   []float64   // by output column, to be added to its results; nil if there are none
	ReadsBack bool        // has ReadBack change Values
}

func (f *Frame) result(row, column int) float32 { return f.Values[row*len(f.Columns)+column] }

// offset returns what is to be added to a result.
func (f *Frame) offset(row, column int) float64 {
	switch {
	case f.Offsets == nil:
		return 0
	case len(f.Block.Series) > 0:
		return f.Offsets[column] + f.Block.Series[row].Offset
	}
	return f.Offsets[column]
}

// restored returns a result with its offset.
func (f *Frame) restored(row, column int) float64 {
	if offset := f.offset(row, column); offset != 0 {
		return offset + float64(f.result(row, column))
	}
	return float64(f.result(row, column))
}

// ReadBack replaces a result by the number that was stored for it. A gap stays a gap.
func (f *Frame) ReadBack(row, column int, stored float64) {
	if f.ReadsBack && !isNaN32(f.result(row, column)) {
		f.Values[row*len(f.Columns)+column] = float32(stored - f.offset(row, column))
	}
}

// Original returns the sample's place in the block, and whether the source's own value is to be kept.
func (f *Frame) Original(row, column int) (i int, kept bool) {
	i = row*f.Block.Channels + f.Columns[column]
	if !f.Exact || f.Classes != nil {
		return i, false
	}
	return i, IsUnchanged(f.result(row, column), f.Block.Data[i])
}

// IsUnchanged reports whether a job left a sample alone.
func IsUnchanged(result, was float32) bool {
	return math.Float32bits(result) == math.Float32bits(was) || isNaN32(result) && isNaN32(was)
}

// Label returns the class that a result stands for, or "" for none.
func (f *Frame) Label(row, column int) string {
	code := f.result(row, column)
	if isNaN32(code) {
		return ""
	}
	return f.Classes[column][int(code)]
}

// Number returns the sample for a binary format.
func (f *Frame) Number(row, column int) (v float64, kept bool) {
	if f.Classes != nil {
		if v, err := strconv.ParseFloat(f.Label(row, column), 64); err == nil {
			return v, false
		}
		return math.NaN(), false
	}
	if _, kept := f.Original(row, column); kept {
		return f.Block.Value(row, f.Columns[column]), true
	}
	return f.restored(row, column), false
}

// Text returns the sample for a table, in the fewest digits that read back the same.
func (f *Frame) Text(row, column int) string {
	if f.Classes != nil {
		return sheet.Protect(f.Label(row, column))
	}
	i, kept := f.Original(row, column)
	switch {
	case !kept && f.offset(row, column) != 0:
		return sample.Float64.Format(f.restored(row, column))
	case !kept:
		return sample.Float32.Format(float64(f.result(row, column)))
	case isNaN32(f.Block.Data[i]):
		return "NaN"
	case len(f.Block.Cells) > 0:
		return f.Block.Cells[i]
	case len(f.Block.Integers) == 0:
		return f.Stored.Format(f.Block.Value(row, f.Columns[column]))
	case f.Stored.Kind == sample.Unsigned:
		return strconv.FormatUint(f.Block.Integers[i], 10)
	}
	return strconv.FormatInt(int64(f.Block.Integers[i]), 10)
}

func isNaN32(v float32) bool { return math.IsNaN(float64(v)) }
