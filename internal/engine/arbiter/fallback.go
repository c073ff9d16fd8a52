package arbiter

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// tie is the most that a squared error counts for.
const tie = ApartSizes * ApartSizes

// run gives the better of the filter's prediction and the last sample, going by earlier rows.
//
// Rows in which the two are far apart are counted on their own. They follow an outlier, and so show whether this
// channel's outliers are impulses, which the filter is right to ignore, or steps.
//
// It starts at row t.done[k], since fallBackInQuads may have done those before.
func (f *Fallback) run(t *tile, k int, r *Rows) {
	last, known, size := f.Last, f.Known > 0, f.Size
	for i := t.done[k]; i < t.rows; i++ {
		row := &t.data[i]
		sample, prediction := float64(row.samples[k]), float64(row.values[k])
		if prediction != prediction {
			continue
		}
		distance := math.Abs(prediction - last)
		lead, rate := &f.Close, CloseRate
		if distance > ApartSizes*size {
			lead, rate = &f.Apart, ApartRate
		}
		if known && *lead > LeastLead {
			row.values[k] = float32(last)
		}
		switch {
		case r.Ahead:
			continue
		case !finite(sample):
			known = false
			continue
		case known && r.Learning:
			// The errors are in units of how far they could differ. An impulse is far beyond that for both, and is a tie.
			unit, move := 1/(size+distance+Negligible), math.Abs(sample-last)
			ours, theirs := (sample-prediction)*unit, move*unit
			follow(lead, rate, scalar.Lesser(ours*ours, tie)-scalar.Lesser(theirs*theirs, tie)-*lead)
			size = followed(size, SizeRate, move-size)
		}
		last, known = sample, true
	}
	f.Last, f.Known, f.Size = last, 0, size
	if known {
		f.Known = 1
	}
}
