package report

import (
	"math"

	"github.com/rffbank/rffbank/internal/score/summary"
)

// An interval is the range of some samples. Its zero value is the range of none.
type interval struct {
	low, high float32
	present   bool
}

func intervalOf(samples []float32) interval {
	low, high := float32(math.MaxFloat32), float32(-math.MaxFloat32)
	for _, v := range samples {
		if v < low && summary.Finite(v) {
			low = v
		}
		if v > high && summary.Finite(v) {
			high = v
		}
	}
	return interval{low, high, low <= high}
}

func (a interval) join(b interval) interval {
	switch {
	case !a.present:
		return b
	case !b.present:
		return a
	}
	return interval{min(a.low, b.low), max(a.high, b.high), true}
}

// appendTo appends the low and the high end, or two NaN.
func (a interval) appendTo(values []float64) []float64 {
	if !a.present {
		return append(values, math.NaN(), math.NaN())
	}
	return append(values, float64(a.low), float64(a.high))
}

type extremes pair[interval]

func (e extremes) Merge(next extremes) extremes {
	return extremes{e.Before.join(next.Before), e.After.join(next.After)}
}

// extend adds up to one segment, from its start, to an envelope.
func extend(envelope *summary.Timeline[extremes], before, after []float32) {
	for len(before) > 0 {
		rows := min(len(before), envelope.Width())
		envelope.Add(extremes{intervalOf(before[:rows]), intervalOf(after[:rows])}, rows)
		before, after = before[rows:], after[rows:]
	}
}
