package forecasts

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage/seasons"
)

// series is a channel's history, made ready for the candidates.
type series struct {
	// values run from the first sample that is present to the last, with steps taken out. Gaps and incidents are NaN.
	values []float64
	// actual is what a band must hold: the values, and the incidents too if those are common.
	actual []float64
	// scales are the values as the candidates read them: as they are, and their logarithms where those differ.
	scales []scale
	// seasons are periods in rows, rising.
	seasons []int
	// ahead counts the rows to forecast. The first late of them have passed already, with no sample.
	ahead, late int
	bound       bound
	// isAmount says that the values are distances from 0, and that none is negative.
	isAmount bool
	trials
}

// scale is a series on the plain or the log scale.
type scale struct {
	logged bool
	// values have NaN in each gap, and filled has a guess there.
	values, filled []float64
}

// A series whose greatest value is under leastRatio times its least looks much the same on the log scale.
const leastRatio = 1.5

// newSeries returns nil if no sample is present.
func newSeries(r *request, rows int) *series {
	first := slices.IndexFunc(r.samples, isPresent)
	if first < 0 {
		return nil
	}
	s := &series{values: slices.Clone(r.samples[first:])}
	s.trimLate()
	s.bound = newBound(s.values, r.Zero)

	s.seasons = slices.DeleteFunc(slices.Clone(r.Periods), func(period int) bool { return period >= len(s.values) })
	if !r.Bind && !r.plain {
		s.seasons = seasons.Find(s.values, r.likely)
	}
	s.actual = mendJumps(s.values, s.seasons)
	s.trimLate()
	s.bound.narrow(s.values)

	s.ahead = s.late + rows
	s.scales = []scale{{values: s.values}}
	low, high := extremes(s.values)
	if s.isAmount = low >= 0 && r.Zero == 0; s.isAmount && low > 0 && high > leastRatio*low {
		logs := make([]float64, len(s.values))
		for t, v := range s.values {
			logs[t] = math.Log(v)
		}
		s.scales = append(s.scales, scale{logged: true, values: logs})
	}
	for i := range s.scales {
		s.scales[i].filled = fillGaps(s.scales[i].values, s.shortSeason())
	}
	s.trials = newTrials(s.values, s.ahead, s.shortSeason(), r.own.fewestKnown())
	return s
}

// trimLate moves the gap that ends the values, if there is one, to the rows to forecast.
func (s *series) trimLate() {
	for math.IsNaN(s.values[len(s.values)-1]) {
		s.values = s.values[:len(s.values)-1]
		s.late++
	}
}

// shortSeason and longSeason are 1 where the series has no such season.
func (s *series) shortSeason() int {
	if len(s.seasons) == 0 {
		return 1
	}
	return s.seasons[0]
}

func (s *series) longSeason() int {
	if len(s.seasons) < 2 {
		return 1
	}
	return s.seasons[len(s.seasons)-1]
}

// restore takes a value on the scale back to the series' units.
func (sc *scale) restore(v float64) float64 {
	if sc.logged {
		return math.Exp(v)
	}
	return v
}

// fillGaps gives each gap the shape of the season before, tilted to meet the samples at both its ends.
// The first and last values are present.
func fillGaps(values []float64, season int) []float64 {
	filled := slices.Clone(values)
	usualChange := func(t int) float64 {
		if season == 1 || t <= season {
			return 0
		}
		return filled[t-season] - filled[t-season-1]
	}
	for t := 1; t < len(filled); t++ {
		from := t
		for ; math.IsNaN(filled[t]); t++ {
			filled[t] = filled[t-1] + usualChange(t)
		}
		miss := filled[t] - filled[t-1] - usualChange(t)
		for gap := from; gap < t; gap++ {
			filled[gap] += miss * float64(gap-from+1) / float64(t-from+1)
		}
	}
	return filled
}

func isPresent(v float64) bool { return !math.IsNaN(v) }

// extremes passes over NaN.
func extremes(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}

// quantile sorts the values, of which there is at least one.
func quantile(values []float64, share float64) float64 {
	slices.Sort(values)
	place := share * float64(len(values)-1)
	below := int(place)
	above := min(below+1, len(values)-1)
	return values[below] + (place-float64(below))*(values[above]-values[below])
}
