package conformance

import (
	"fmt"
	"math"
)

// CheckBound says where an output of cancel breaks its promises. Up to any row it is at most 1 dB louder than the
// input, and has no wave over twice as tall as the input's tallest. It is finite just where the input is.
func CheckBound(in, out []float64) error { return CheckBoundFrom(0, in, out) }

// CheckBoundFrom is for an output whose first so many rows were rehearsed. Those are judged together.
func CheckBoundFrom(rehearsed int, in, out []float64) error {
	const oneDecibel, tallest = 1.2589, 2
	var before, after extent
	for t, sample := range in {
		if isFinite := sample-sample == 0; isFinite != (out[t]-out[t] == 0) {
			return fmt.Errorf("row %d turns %v into %v", t, sample, out[t])
		} else if !isFinite {
			continue
		}
		before.add(sample)
		after.add(out[t])
		if t < rehearsed-1 {
			continue
		}
		// The output is rounded to float32, however far it is from 0.
		rounding := 4 * eps * before.greatest
		if math.Sqrt(after.squares) > math.Sqrt(oneDecibel*before.squares)+math.Sqrt(before.rows)*rounding {
			return fmt.Errorf("by row %d it is %.3g times as loud", t, after.squares/before.squares)
		}
		if after.wave > tallest*before.wave+rounding {
			return fmt.Errorf("row %d has a wave of %.3g, where the input's tallest is %.3g", t, after.wave, before.wave)
		}
	}
	return nil
}

// extent measures a signal so far.
type extent struct {
	// squares is the sum of the squared distances from the mean.
	rows, mean, squares float64
	// wave is the greatest distance from level, which is the running mean of 16 rows. greatest is that from 0.
	level, wave, greatest float64
}

func (e *extent) add(v float64) {
	if e.rows == 0 {
		e.level = v
	}
	e.rows++
	distance := v - e.mean
	e.mean += distance / e.rows
	e.squares += distance * (v - e.mean)
	e.wave, e.greatest = max(e.wave, math.Abs(v-e.level)), max(e.greatest, math.Abs(v))
	e.level += (v - e.level) / min(e.rows, 16)
}
