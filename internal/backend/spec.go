package backend

// Rule is how a filter learns from its error.
type Rule uint8

// The values are stored in checkpoints: add new ones at the end.
const (
	Cauchy          Rule = iota // conjugate gradient, θ = 2/(γ² + e²)
	Squared                     // conjugate gradient, θ = 1
	LMS                         // w += η e z
	Correntropy                 // w += η exp(−e²/2γ²) e z
	ControlRegress              // the optimal-control step on min(|e|, 0.5)
	ControlClassify             // the optimal-control step on the capped hinge loss
	QKRLS                       // quantised kernel recursive least squares
	KRMC                        // kernel recursive maximum correntropy, with the novelty criterion
)

// HasMatrix reports whether the rule keeps R, s, p and δ beside w.
func (r Rule) HasMatrix() bool { return r == Cauchy || r == Squared }

// HasDictionary reports whether the rule keeps kernel centres in place of features. Only the reference does.
func (r Rule) HasDictionary() bool { return r == QKRLS || r == KRMC }

// Limits on a Shape.
const (
	MaxMatrixFeatures = 1024
	MaxFeatures       = 16384
	MaxCentres        = 4096
	MaxInputs         = 512
	MaxHorizon        = 4096
)

// Constants of the step, in calibrated units.
const (
	// Tiny is the smallest denominator that is divided by.
	Tiny = 1e-30
	// RestartRatio bounds β² p·p, as a multiple of s·s.
	RestartRatio = 1e4
	// RidgeShare times ρ is the least δ, as a share of R's curvature along p. Rounding errors in a float32 R
	// grow with R, as when a channel drifts far from its centre, and δ must stay above them.
	RidgeShare = 0.25
	// FoldBelow is the State.Decay under which a float32 backend multiplies it into the matrix.
	FoldBelow = 1.0 / 1024
	// MaxRun is the most outliers in a row that are repaired. More are a real change in the signal.
	MaxRun = 3
	// SpentRun is the Gauge.Run from which every sample is believed. Mild outliers and gaps take a run only
	// to MaxRun, which leaves room to repair a gross outlier: an impulse that follows a sharp wave or a gap.
	SpentRun = MaxRun + 1
	// GrossSquare is the squared error beyond which an outlier is gross. It is in calibrated units, because
	// the gauge says nothing of how far off a forecast is at the end of a gap.
	GrossSquare = 16
	// GaugeRate is the weight of the newest error in Gauge.Variance.
	GaugeRate = 0.005
	// ImpulseShare is the part of L² that an impulse adds to Gauge.Variance. With all of it, impulses in
	// over one sample in Threshold² would raise the gauge until they passed.
	ImpulseShare = 0.25
	// ErrorFloor is the least variance of the gauge on a filter's error.
	ErrorFloor = 1e-6
	// JumpFloor is the least variance of the gauge on an input channel's jumps. It is high, because no
	// prediction tells a spike there from a sharp but real wave.
	JumpFloor = 0.5
	// GapReach is how far a prediction that stands in for a missing sample may stray from State.Held.
	GapReach = 4
	// ControlCap caps the loss of ControlRegress.
	ControlCap = 0.5
)

// Shape is what the filters of one backend have in common.
type Shape struct {
	Rule Rule
	// Cosines is the number of random features. It may be 0.
	Cosines int
	// Linear appends x/√n and 1 to the cosines.
	Linear bool
	// Sources is the number of input channels of each filter, read at t … t−Lags+1.
	// With 0, a filter reads its own target's past, at t−Horizon … t−Horizon−Lags+1.
	Sources int
	Lags    int
	// Horizon is at least 1, and more only when Sources is 0.
	Horizon int
	// Change adds x[0] to the prediction, so that the model learns the change. Only when Sources is 0.
	Change bool
	// Limit bounds the size of calibrated samples and predictions, which keeps their products finite.
	Limit float64
	// Centres caps the dictionary of a rule that has one.
	Centres int
}

// Lines is the number of delay lines of a filter.
func (s Shape) Lines() int { return max(s.Sources, 1) }

// Depth is the length of each delay line.
func (s Shape) Depth() int { return s.Lags + s.Horizon - 1 }

// Inputs is n, the length of x.
func (s Shape) Inputs() int { return s.Lines() * s.Lags }

// Features is m, the length of z.
func (s Shape) Features() int {
	if s.Linear {
		return s.Cosines + s.Inputs() + 1
	}
	return s.Cosines
}

// Triangle is the length of State.Matrix.
func (s Shape) Triangle() int {
	if !s.Rule.HasMatrix() {
		return 0
	}
	m := s.Features()
	return m * (m + 1) / 2
}

// Params are the settings that may differ between the filters of one backend.
type Params struct {
	// Forget is λ, from 0.5 to 1.
	Forget float64
	// Gamma is γ of the Cauchy loss or of the control step, or the width of the correntropy kernel.
	Gamma float64
	// Ridge is ρ, or the regulariser of a dictionary rule.
	Ridge float64
	// Rate is η, the step size of LMS and Correntropy.
	Rate float64
	// Threshold is the size of an outlier, in deviations of its gauge. +Inf turns repair off.
	Threshold float64
	// Bandwidth is σ of a dictionary rule's kernel. Random features have it in their FeatureMap.
	Bandwidth float64
	// Spacing and MinError are the least distance and the least |e| at which a sample becomes a centre.
	Spacing, MinError float64
}

// Filter is one filter's wiring and settings.
type Filter struct {
	Target int
	// Inputs has Shape.Sources channels.
	Inputs []int
	// Map indexes Spec.Maps. Filters commonly share one.
	Map int
	Params
}

// Spec describes a backend's filters. A backend may keep its slices, and does not change them.
type Spec struct {
	Shape
	// Channels is the width of Block.In.
	Channels int
	Maps     []FeatureMap
	Filters  []Filter
}
