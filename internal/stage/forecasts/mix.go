package forecasts

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A candidate's share is its prior over its loss to the power sharpness × F^sharpening, where the trials span F whole
// forecasts. So the more evidence there is, the more the best takes.
const (
	sharpness  = 5
	sharpening = 0.3
	// With under fewestProbes, luck would pick the best, and the power is less in proportion.
	fewestProbes = 16
)

// Where the trials span few whole forecasts, their far rows overlap and say little. So an error at some lead counts in
// proportion to (lead + nearShare × the rows to forecast)^−p, where p is nearForecasts/F, and at most steepestNearness.
const (
	nearShare        = 1.0 / 8
	nearForecasts    = 6
	steepestNearness = 1.5
)

// A trial in which even the best candidate missed by over surpriseRatio times the usual counts for no more than that.
const surpriseRatio = 2

// A candidate with less than this share is left out.
const leastShare = 1e-4

// candidate is one way to forecast a series.
type candidate struct {
	// scale is the one that its forecasts are on.
	scale *scale
	// prior is its weight before any trial.
	prior float64
	// tried has what it forecast for each probe.
	tried []float64
	// forecast fills a path with the rows that follow the series.
	forecast func(path []float64)
}

// naiveCandidates repeat the last sample, and the last of each season.
func (s *series) naiveCandidates() (candidates []candidate) {
	plain := &s.scales[0]
	for _, period := range append([]int{1}, s.seasons...) {
		repeat := func(origin, lead int) float64 { return plain.filled[max(origin-period+lead%period, 0)] }
		c := candidate{scale: plain, prior: 1, tried: make([]float64, len(s.leads)), forecast: func(path []float64) {
			for lead := range path {
				path[lead] = repeat(len(s.values), lead)
			}
		}}
		for _, tr := range s.list {
			for probe := tr.from; probe < tr.to; probe++ {
				c.tried[probe] = repeat(tr.origin, s.leads[probe])
			}
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// mix returns the weighted mean of the candidates' forecasts, and that of their trials.
func (s *series) mix(candidates []candidate) (forecast, tried []float64) {
	lows, highs := make([]float64, s.ahead), make([]float64, s.ahead)
	for lead := range lows {
		lows[lead], highs[lead] = s.bound.limits(lead)
	}
	// The mended past may lie outside the bound, which is for the rows to come.
	past := newBound(s.values, s.bound.floor)
	low, high := past.limits(s.ahead)
	for _, c := range candidates {
		for probe, v := range c.tried {
			c.tried[probe] = hold(c.scale.restore(v), low, high)
		}
	}

	forecast, tried = make([]float64, s.ahead), make([]float64, len(s.leads))
	path := make([]float64, s.ahead)
	for i, share := range s.shares(candidates) {
		if share == 0 {
			continue
		}
		c := &candidates[i]
		c.forecast(path)
		for lead, v := range path {
			forecast[lead] += share * hold(c.scale.restore(v), lows[lead], highs[lead])
		}
		floats.AddScaled(tried, share, c.tried)
	}
	return forecast, tried
}

// shares add up to 1.
func (s *series) shares(candidates []candidate) []float64 {
	losses := s.losses(candidates)
	shares, least := make([]float64, len(losses)), slices.Min(losses)
	sharp := sharpness * math.Pow(s.wholeForecasts(), sharpening) * min(float64(len(s.truths))/fewestProbes, 1)
	for i, loss := range losses {
		if shares[i] = candidates[i].prior; loss > least {
			shares[i] *= math.Pow(least/loss, sharp)
		}
	}
	total := floats.Sum(shares)
	for i, share := range shares {
		if share < leastShare*total {
			shares[i] = 0
		}
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

// nearness returns the weight of each probe for its lead.
func (s *series) nearness() []float64 {
	power := -min(nearForecasts/s.wholeForecasts(), steepestNearness)
	byLead := make([]float64, slices.Max(s.leads)+1)
	for lead := range byLead {
		byLead[lead] = math.Pow(float64(lead)+nearShare*float64(s.ahead), power)
	}
	weights := make([]float64, len(s.leads))
	for probe, lead := range s.leads {
		weights[probe] = byLead[lead]
	}
	return weights
}

// losses returns the weighted sum of each candidate's absolute errors in the trials.
func (s *series) losses(candidates []candidate) []float64 {
	losses := make([]float64, len(candidates))
	if len(s.list) == 0 {
		return losses
	}
	nearness := s.nearness()
	byTrial, best := make([][]float64, len(s.list)), make([]float64, len(s.list))
	for k, tr := range s.list {
		weights, truths := nearness[tr.from:tr.to], s.truths[tr.from:tr.to]
		byTrial[k] = make([]float64, len(candidates))
		for i := range candidates {
			sum := 0.0
			for probe, v := range candidates[i].tried[tr.from:tr.to] {
				sum += weights[probe] * math.Abs(v-truths[probe])
			}
			byTrial[k][i] = sum
		}
		best[k] = slices.Min(byTrial[k]) / floats.Sum(weights)
	}
	surprising := surpriseRatio * quantile(slices.Clone(best), 0.5)
	for k, tr := range s.list {
		weight := tr.weight
		if surprising > 0 && best[k] > surprising {
			weight *= surprising / best[k]
		}
		floats.AddScaled(losses, weight, byTrial[k])
	}
	return losses
}
