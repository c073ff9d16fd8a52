package forecasts

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/stage/bands"
)

// A band comes from the errors that the mix made in the trials. Their size is taken to be
//
//	(lead + 1)^power × a factor for the phase of the short season
//
// and the band reaches to a quantile of the errors over that size.

const (
	// The shares were fitted to the same trials, so new errors are larger: by optimism, and by youthOptimism over the
	// number of whole forecasts that the trials span.
	optimism      = 0.03
	youthOptimism = 0.8
	// A phase's factor is drawn towards 1, as if priorSeasons more seasons had shown no pattern.
	priorSeasons = 10
	// tailFrom is the greatest coverage for which the trials surely have enough errors.
	tailFrom = 0.9
)

// misses are the sizes of the errors at the probes.
type misses struct {
	sizes, weights []float64
	leads, phases  []int
}

// band returns the bounds about a forecast. tried has the mix's forecast of each probe.
func (s *series) band(forecast, tried []float64, coverage float64) (lower, upper []float64) {
	// The errors of amounts and counts grow with their level, and those of their square roots far less.
	level, restore := func(v float64) float64 { return v }, func(v float64) float64 { return v }
	if s.isAmount {
		level = func(v float64) float64 { return math.Sqrt(max(v, 0)) }
		restore = func(v float64) float64 { return max(v, 0) * v }
	}
	m := s.misses(tried, level)
	power := m.fitPower()
	phases := m.fitPhases(s.shortSeason(), s.trialSpan())
	multiple := m.quantile(coverage) * (1 + optimism + youthOptimism/s.wholeForecasts())

	lower, upper = make([]float64, len(forecast)), make([]float64, len(forecast))
	doubt := s.doubt() * bands.Multiple(coverage)
	for lead, v := range forecast {
		half := multiple * math.Pow(float64(lead+1), power) * phases[(len(s.values)+lead)%len(phases)]
		least := doubt * math.Sqrt(float64(lead+1))
		lower[lead] = hold(min(restore(level(v)-half), v-least), s.bound.floor, v)
		upper[lead] = hold(max(restore(level(v)+half), v+least), v, math.MaxFloat32)
	}
	return lower, upper
}

// unknownPath is for a channel with no sample, whose band holds any value.
func (r *request) unknownPath(rows int, coverage float64) Path {
	constant := func(v float64) []float64 { return slices.Repeat([]float64{v}, rows) }
	p := Path{Mean: constant(r.centre)}
	copy(p.Mean, r.alone)
	if coverage > 0 {
		p.Lower, p.Upper = constant(-math.MaxFloat32), constant(math.MaxFloat32)
	}
	return p
}

// doubt is the least error to expect in the next row, which is soon nothing. One sample says only how large the series
// is, and a few say only how far it has moved.
func (s *series) doubt() float64 {
	const youngRows, levelFading = 2, 0.25
	rows := float64(len(s.values))
	return (s.bound.high-s.bound.low)*youngRows*youngRows/(rows*rows) + math.Abs(s.bound.high)*math.Pow(levelFading, rows-1)
}

func (s *series) misses(tried []float64, level func(float64) float64) *misses {
	m := &misses{leads: s.leads}
	for _, tr := range s.list {
		for probe := tr.from; probe < tr.to; probe++ {
			row := tr.origin + s.leads[probe]
			m.sizes = append(m.sizes, math.Abs(level(tried[probe])-level(s.actual[row])))
			m.weights, m.phases = append(m.weights, tr.weight), append(m.phases, row%s.shortSeason())
		}
	}
	return m
}

// sumBy returns the weighted sum of the sizes in each of so many groups, and the sum of their weights.
func (m *misses) sumBy(groups []int, count int) (sums, weights []float64) {
	sums, weights = make([]float64, count), make([]float64, count)
	for probe, group := range groups {
		sums[group] += m.weights[probe] * m.sizes[probe]
		weights[group] += m.weights[probe]
	}
	return sums, weights
}

// fitPower returns how fast the errors grow with the lead, from 0 to 1, and divides that growth out of them.
func (m *misses) fitPower() float64 {
	const randomWalk = 0.5
	var logLeads, logSizes, counts []float64
	sums, weights := m.sumBy(m.leads, slices.Max(append([]int{0}, m.leads...))+1)
	for lead, sum := range sums {
		if sum > 0 {
			logLeads, logSizes = append(logLeads, math.Log(float64(lead+1))), append(logSizes, math.Log(sum/weights[lead]))
			counts = append(counts, 1+weights[lead])
		}
	}
	power := randomWalk
	if len(counts) > 1 {
		_, slope := stat.LinearRegression(logLeads, logSizes, counts, false)
		power = hold(slope, 0, 1)
	}
	for probe, lead := range m.leads {
		m.sizes[probe] /= math.Pow(float64(lead+1), power)
	}
	return power
}

// fitPhases returns the size of the errors about each phase over that of all, and divides it out of them.
// The trials span so many rows.
func (m *misses) fitPhases(period, span int) []float64 {
	// Neighbours within this share of a season are pooled.
	const pooled = 1.0 / 24
	factors := slices.Repeat([]float64{1}, period)
	sums, weights := m.sumBy(m.phases, period)
	mean := floats.Sum(sums) / floats.Sum(weights)
	if !(mean > 0) {
		return factors
	}
	reach, trust := int(pooled*float64(period)), float64(span)/float64(span+priorSeasons*period)
	for phase := range factors {
		sum, weight := mean, 1.0
		for near := period + phase - reach; near <= period+phase+reach; near++ {
			sum, weight = sum+sums[near%period], weight+weights[near%period]
		}
		factors[phase] = 1 + trust*(sum/weight/mean-1)
	}
	for probe, phase := range m.phases {
		m.sizes[probe] /= factors[phase]
	}
	return factors
}

// quantile is 0 if there were no trials. Far in the tail they have too few errors, so it is at least what the nearer
// part of the tail implies.
func (m *misses) quantile(coverage float64) float64 {
	if len(m.sizes) == 0 {
		return 0
	}
	stat.SortWeighted(m.sizes, m.weights)
	at := func(share float64) float64 { return stat.Quantile(share, stat.Empirical, m.sizes, m.weights) }
	near := min(coverage, tailFrom)
	return max(at(coverage), at(near)*bands.Multiple(coverage)/bands.Multiple(near))
}
