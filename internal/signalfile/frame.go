package signalfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// frame pairs a job's results with the block that they came from, and decides what each sample is:
// the result, the source's exact original, or a label. Its columns are the output's.
type frame struct {
	block     *Block
	values    []float32
	columns   []int // the block's column for each of the output's
	source    *Reader
	classes   [][]string // by output column; nil if the results are numbers
	readsBack bool       // as WriteOptions.ReadBack
}

func (f *frame) result(row, column int) float32 { return f.values[row*len(f.columns)+column] }

// readBack replaces a result by the number that was stored for it. A gap stays a gap.
func (f *frame) readBack(row, column int, stored float64) {
	if f.readsBack && !isNaN32(f.result(row, column)) {
		f.values[row*len(f.columns)+column] = float32(stored)
	}
}

// original returns the sample's place in the block, and whether the source's own value is to be kept.
func (f *frame) original(row, column int) (i int, kept bool) {
	i = row*f.block.Channels + f.columns[column]
	if !f.source.exact || f.classes != nil {
		return i, false
	}
	return i, isUnchanged(f.result(row, column), f.block.Data[i])
}

func isUnchanged(result, was float32) bool {
	return math.Float32bits(result) == math.Float32bits(was) || isNaN32(result) && isNaN32(was)
}

func (f *frame) label(row, column int) string {
	code := f.result(row, column)
	if isNaN32(code) {
		return ""
	}
	return f.classes[column][int(code)]
}

// number returns the sample for a binary format.
func (f *frame) number(row, column int) (v float64, kept bool) {
	if f.classes != nil {
		if v, err := strconv.ParseFloat(f.label(row, column), 64); err == nil {
			return v, false
		}
		return math.NaN(), false
	}
	if _, kept := f.original(row, column); kept {
		return f.block.Value(row, f.columns[column]), true
	}
	return float64(f.result(row, column)), false
}

// text returns the sample for a table, in the fewest digits that read back the same.
func (f *frame) text(row, column int) string {
	if f.classes != nil {
		return protect(f.label(row, column))
	}
	i, kept := f.original(row, column)
	switch {
	case !kept:
		return float32LE.format(float64(f.result(row, column)))
	case len(f.block.cells) > 0:
		return f.block.cells[i]
	case len(f.block.integers) == 0:
		return f.source.stored.format(f.block.Value(row, f.columns[column]))
	case f.source.stored.kind == unsigned:
		return strconv.FormatUint(f.block.integers[i], 10)
	}
	return strconv.FormatInt(int64(f.block.integers[i]), 10)
}

// checkLabels refuses text that a format of numbers cannot hold.
func checkLabels(classes [][]string, format Format) error {
	for _, label := range slices.Concat(classes...) {
		if _, isNumber := parsePlain(label); !isNumber && !format.isTable() {
			return fmt.Errorf("the label %s is text and this format holds only numbers; write .csv", quoted(label))
		}
	}
	return nil
}
