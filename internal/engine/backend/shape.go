package backend

import "slices"

// Limits on a Shape.
const (
	MaxMatrixFeatures = 1024
	MaxFeatures       = 16384
	MaxCentres        = 4096
	MaxTaps           = 512
	MaxHorizon        = 4096
	// MaxAhead bounds the rows of a forecast, which are one block.
	MaxAhead = 1 << 20
	// MaxHistory bounds the samples in all of a filter's delay lines together.
	MaxHistory = 1 << 16
)

// Tap is one element of a filter's input x: the sample of a source, Lag rows before the row that is predicted.
// A source is a channel that the filter reads. Source 0 is its target, and source k is Filter.Inputs[k−1].
type Tap struct{ Source, Lag int }

// Target is the source that a filter predicts.
const Target = 0

// OwnPast returns the taps of a filter that reads the newest lags of its target that a horizon allows.
func OwnPast(lags, horizon int) []Tap {
	taps := make([]Tap, lags)
	for i := range taps {
		taps[i] = Tap{Target, horizon + i}
	}
	return taps
}

// FromInputs returns the taps of a filter that reads each of its inputs at lags 0 to lags−1.
func FromInputs(inputs, lags int) []Tap {
	taps := make([]Tap, inputs*lags)
	for i := range taps {
		taps[i] = Tap{1 + i/lags, i % lags}
	}
	return taps
}

// Shape is what filters must have in common to share vector registers or a kernel.
type Shape struct {
	Rule Rule
	// Cosines is the number of random features. It may be 0.
	Cosines int
	// Linear appends x/√n and 1 to the cosines.
	Linear bool
	// Paired makes weights 2i and 2i+1 of a Kalman filter one complex weight, whose parts wander alike. It has the
	// linear terms of PairedTaps, but no constant and no cosines, and is not Centred.
	Paired bool
	// Taps are the n elements of x. Every input has at least one.
	Taps []Tap
	// Horizon H is at least 1. The prediction of row t is made at row t−H+1, by the model as it is then.
	// So a tap's lag is at least H on the target, and H−1 on an input.
	Horizon int
	// Change adds x[0] to the prediction, so that the model learns the change from that tap.
	Change bool
	// Centred gives the model a Centring. It is for a Horizon of 1, no Change, and up to MaxCentredFeatures.
	Centred bool
	// Capped keeps η of LMS and Correntropy at or under 1/z·z, so that a step cannot overshoot.
	Capped bool
	// Widening K lets the Cauchy loss take errors for usual once they have become so. With v the variance of the
	// target's gauge and u = max(1, K v/γ²), a sample's weight is θ = 2/(γ² + e²/u). It is 0 in a centred filter.
	Widening float64
	Finish   Finish
	// Limit bounds the size of calibrated samples and predictions, which keeps their products finite.
	Limit float64
	// Centres caps the dictionary of a rule that has one.
	Centres int
}

// Sources counts the target and the inputs.
func (s Shape) Sources() int {
	last := Target
	for _, tap := range s.Taps {
		last = max(last, tap.Source)
	}
	return last + 1
}

// ReadsOwnPast reports whether any tap is on the target.
func (s Shape) ReadsOwnPast() bool {
	return slices.ContainsFunc(s.Taps, func(tap Tap) bool { return tap.Source == Target })
}

// Features is m, the length of z.
func (s Shape) Features() int {
	if s.Paired {
		return len(s.Taps)
	}
	if s.Linear {
		return s.Cosines + len(s.Taps) + 1
	}
	return s.Cosines
}

// Triangle is the length of Model.Matrix.
func (s Shape) Triangle() int {
	if !s.Rule.HasMatrix() {
		return 0
	}
	m := s.Features()
	return m * (m + 1) / 2
}

// Depths returns the length of each source's delay line. An input enters its line before the prediction, and
// the target after it.
func (s Shape) Depths() []int {
	depths := make([]int, s.Sources())
	for _, tap := range s.Taps {
		depth := tap.Lag
		if tap.Source != Target {
			depth++
		}
		depths[tap.Source] = max(depths[tap.Source], depth)
	}
	return depths
}

// History is how the float32 backends lay a filter's delay lines and pending forecasts end to end, each newest
// first and followed by one spare place.
//
// A step begins by moving the start of the history back by one place. That ages every line at once, and gives
// each the spare place of the line before it for its new value.
type History struct {
	// Lines has the start of each source's line, and Forecasts that of the forecasts.
	Lines     []int
	Forecasts int
	// Taps has the place of each tap, once the start has moved.
	Taps   []int
	Length int
}

// History lays out the shape's delay lines.
func (s Shape) History() History {
	var h History
	for _, depth := range s.Depths() {
		h.Lines = append(h.Lines, h.Forecasts)
		h.Forecasts += depth + 1
	}
	for _, tap := range s.Taps {
		h.Taps = append(h.Taps, h.Lines[tap.Source]+tap.Lag)
	}
	h.Length = h.Forecasts + s.Horizon
	return h
}

// Work is a rough count of the operations in one step, for sharing time fairly.
func (s Shape) Work() int {
	const perFeature, perSource, perStep = 12, 30, 100
	predictions := min(s.Horizon, 2)
	features := predictions * (s.Cosines + s.Centres) * (len(s.Taps) + perFeature)
	return 3*s.Triangle() + 4*s.Centres*s.Centres + features + perFeature*s.Features() + perSource*s.Sources() + perStep
}
