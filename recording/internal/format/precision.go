package format

import (
	"fmt"
	"math"

	"github.com/rffbank/rffbank/internal/text/phrase"
)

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

// Warnings names the channels that float32 blurs.
func (p Precision) Warnings(channels []Channel) []string {
	const leastBlurs = 10
	var names []string
	for column, c := range p {
		if c.blurs >= leastBlurs && 2*c.blurs > c.changes {
			names = append(names, channels[column].Name)
		}
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("the filters work in float32, which has 7 digits from 1e-38 to 1e38 and loses the changes in %s; "+
		"subtract the offset or change the unit beforehand", phrase.List(names))}
}
