package format

import "math"

// PrecisionRows is how many of the first rows are checked against float32.
const PrecisionRows = 256

// Precision finds the channels whose changes float32 cannot carry, as with a counter far from zero.
// It counts changes and does not sum them, so that impulses hide nothing.
type Precision []struct {
	last           float64
	seen           bool
	changes, blurs int32
}

// Add takes a channel's samples in order.
func (p Precision) Add(column int, v float64) {
	const leastNormal = 0x1p-126 // The filters take anything smaller for zero.
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return
	}
	c, rounding := &p[column], math.Abs(float64(float32(v))-v)
	if math.Abs(v) < leastNormal {
		rounding = math.Abs(v)
	}
	if c.seen && v != c.last || math.IsInf(rounding, 0) {
		c.changes++
		if rounding > math.Abs(v-c.last)/10 {
			c.blurs++
		}
	}
	c.last, c.seen = v, true
}

// Blurred returns the columns that float32 blurs.
func (p Precision) Blurred() (columns []int) {
	const leastBlurs = 10
	for column, c := range p {
		if c.blurs >= leastBlurs && 2*c.blurs > c.changes {
			columns = append(columns, column)
		}
	}
	return columns
}
