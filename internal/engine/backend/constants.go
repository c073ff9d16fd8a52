package backend

// Constants of the step, in calibrated units. `make generate` writes them out for every backend.
const (
	// Tiny is the smallest denominator that is divided by.
	Tiny = 1e-30
	// RestartRatio bounds β² p·p, as a multiple of s·s.
	RestartRatio = 1e4
	// RidgeShare times ρ is the least δ, as a share of R's curvature along p. Rounding errors in a float32 R
	// grow with R, as when a channel drifts far from its centre, and δ must stay above them.
	RidgeShare = 0.25
	// FoldBelow is the Model.Decay under which a float32 backend multiplies it into the matrix.
	FoldBelow = 1.0 / 1024
	// MaxRun is the most outliers in a row that are repaired. More are a real change in the signal.
	MaxRun = 3
	// SpentRun is the Gauge.Run from which every sample is believed.
	SpentRun = MaxRun + 1
	// GrossSquare is the squared error beyond which an outlier is gross. It is in calibrated units, because
	// the gauge says nothing of how far off a forecast is at the end of a gap.
	GrossSquare = 16.0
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
	// GapReach is how far a prediction that stands in for a missing sample may stray from Past.Held.
	GapReach = 4.0
	// ControlCap caps the loss of ControlRegress.
	ControlCap = 0.5
)

// Constants of a centred filter.
const (
	// MaxCentredFeatures spares the largest GPU kernels the registers that centring takes.
	MaxCentredFeatures = 1024
	// ErrorSizeRate is the weight of the newest error in Centring.Size, and SizeFloor is the least that that can be.
	ErrorSizeRate = 1.0 / 64
	SizeFloor     = 1e-4
	// GammaSizes is a γ that follows the error, in multiples of Centring.Size.
	GammaSizes = 3.0
	// Leverage is the z·z beyond which a sample counts no more for being larger. So a corrupt one cannot pin the model.
	// In a younger filter it is the age.
	Leverage = 1e3
	// FirstReach bounds the means that a first sample gives.
	FirstReach = 3.0
	// RidgePower is the least z·z that the ridge is in proportion to.
	RidgePower = 1e-3
	// StaleRatio is the Centring.Size, over Centring.Best, from which a filter forgets faster.
	StaleRatio = 2.0
	// For the first RestRows, Centring.Rest moves RestHaste/(Age + RestHaste) of the way to the mean.
	RestRows  = 1024.0
	RestHaste = 4.0
	// OldestAge is within the whole numbers that a float32 holds.
	OldestAge = 8e6
)

// Constants of the rule Kalman.
const (
	// NoiseRate is the weight of the newest error in the variance of the noise, and NoiseFloor is the least that that can be.
	NoiseRate  = 0.3
	NoiseFloor = 1e-12
	// NoiseRise is the most that it is multiplied by in a row, so that an impulse does not discount the rows after it.
	NoiseRise = 8.0
	// WanderFloor is what is added to each w² in the wander, as a share of the prior, so that a weight can leave 0.
	WanderFloor = 5e-4
	// RoundingWander is the least wander, as a share of S. It is 16 float32 roundings, and so outweighs all that
	// rounding can take from the covariance in a step. That keeps the covariance positive definite.
	RoundingWander = 1.0 / (1 << 20)
)

// The minimax polynomial of the float32 backends: sin 2πt = Sine1 t + Sine3 t³ + …, within 4e-9 for |t| ≤ ¼.
const (
	Sine1 = 6.28318516
	Sine3 = -41.341655
	Sine5 = 81.6010041
	Sine7 = -76.5497824
	Sine9 = 39.5367066
)
