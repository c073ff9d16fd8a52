package bank

import (
	"cmp"
	"math"
	"slices"
)

// ownPreset is a candidate that reads its target's own past, before the user's settings bind it.
type ownPreset struct {
	// cosines is how many it has, and width their bandwidth as a multiple of a single filter's.
	cosines int
	width   float64
	// memory is 1/(1 − λ), in rows.
	memory float64
	ridge  float64
	// repairs keeps impulses out of its lags, which costs it the sharpest real moves.
	repairs bool
}

// The first candidate repairs, since its scores are the filter's. A free run adds up a model's small errors,
// so one with feedback has a ridge that only a clean recording can bear. The last seasonal one is damped until it all
// but repeats the last sample, for a series that has no season or is too young to show it.
var (
	seasonPresets = []ownPreset{
		{32, 2, 5000, 1e-6, true},
		{0, 0, 5000, 1e-7, false}, {0, 0, 1000, 1e-7, false}, {0, 0, 300, 1e-7, false},
		{0, 0, 300, 1, false},
	}
	feedbackPresets = []ownPreset{
		{64, 2, 1e4, 1e-7, true}, {64, 1, 1e3, 1e-6, true}, {120, 2, 1e4, 1e-9, false},
		{0, 0, 1e5, 1e-6, false}, {0, 0, 1e3, 1e-6, true}, {0, 0, 100, 1e-6, false},
	}
)

// seasonLags is the default Lags of a filter with a Season, whose other taps say much of what more would.
const seasonLags = 4

// bindOwn fills in from each preset what was not given. taps is how many each candidate reads.
func bindOwn(given Settings, taps int) (candidates []candidate) {
	presets := seasonPresets
	if given.Feedback > 0 {
		presets = feedbackPresets
	}
	a, _ := lookUp(given.Algorithm)
	for _, o := range presets {
		if given.Features > 0 && o.cosines == 0 {
			continue
		}
		s := given
		if s.Algorithm != Linear {
			s.Features = cmp.Or(s.Features, o.cosines+taps+1)
			s.Bandwidth = cmp.Or(s.Bandwidth, o.width*math.Sqrt(float64(taps)))
		}
		if a.rule.HasMatrix() {
			s.Forget = cmp.Or(s.Forget, 1-1/o.memory)
		}
		if a.rule.IsConjugateGradient() {
			s.Ridge = cmp.Or(s.Ridge, o.ridge)
		}
		if o.repairs {
			s.Threshold = cmp.Or(s.Threshold, usualThreshold)
		}
		m := candidate{Settings: s}
		if given.Feedback > 0 {
			// Centred, its γ and ridge follow the error. Any other predicts the change from the last sample.
			m.Centring, m.Smoothing = 1/o.memory, 1
		}
		candidates = append(candidates, m)
	}
	return candidates
}

func (p *plan) hasFeedback() bool {
	return slices.ContainsFunc(p.designs, func(d design) bool { return d.Feedback > 0 })
}
