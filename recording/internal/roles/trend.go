package roles

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/recording/internal/clock"
)

// trend is how a column of numbers moves from row to row.
type trend struct {
	steps, rises, falls int
	// increments are the steps of exactly 1, and returns the falls to the first value or below.
	increments, returns int
	distinct            int
	whole               bool
	// even is set if the distinct values are evenly spaced, in whatever order they come, or if they count and miss a few.
	even                 bool
	fromZero, sinceEpoch bool
}

func trendOf(values []float64) trend {
	t := trend{steps: max(len(values)-1, 0), whole: true}
	for i, v := range values {
		t.whole = t.whole && v == math.Trunc(v)
		switch {
		case i == 0:
			t.fromZero, t.sinceEpoch = v == 0, clock.EpochUnit(v) != 0
		case v > values[i-1]:
			t.rises++
		case v < values[i-1]:
			t.falls++
		}
		if i > 0 && v == values[i-1]+1 {
			t.increments++
		}
		if i > 0 && v < values[i-1] && v <= values[0] {
			t.returns++
		}
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(values)))
	t.distinct = len(sorted)
	_, _, spaced := spacing(sorted, nil)
	countsWithHoles := t.increments >= convincingRows && 5*t.increments >= 4*(t.rises+t.falls)
	t.even = t.distinct > 0 && (spaced || t.distinct == 1 || countsWithHoles)
	return t
}

// oneWay allows a few rows out of order.
func (t trend) oneWay() bool { return 20*min(t.rises, t.falls) <= t.rises+t.falls }

// restarts reports whether the values rise, go back to their start and rise again.
func (t trend) restarts() bool { return t.falls == t.returns && t.rises > t.falls }

// counts allows a counter to wrap around, and to miss a few.
func (t trend) counts() bool { return t.whole && t.steps > 0 && 5*t.increments >= 4*t.steps }

// spacing returns the step between values, and how far the worst lies from its place. They are even if that is
// within what printing them to a few digits would explain. places is nil if each value is one step after the last.
func spacing(values, places []float64) (step, jitter float64, even bool) {
	if len(values) < 2 {
		return 0, 0, false
	}
	place := func(i int) float64 {
		if places == nil {
			return float64(i)
		}
		return places[i] - places[0]
	}
	step = (values[len(values)-1] - values[0]) / place(len(values)-1)
	for i, v := range values {
		jitter = max(jitter, math.Abs(v-values[0]-place(i)*step))
	}
	return step, jitter, step > 1e-12 && step < 1e12 && jitter < step/4
}
