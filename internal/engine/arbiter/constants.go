package arbiter

// `make generate` writes these to kernels/constants.cuh. A rate is the weight of the newest row in a running mean.

// The kinds of arbiter.
const (
	Pass        = iota // the filter's own output
	FallingBack        // the filter's prediction, or the last sample where that has been better
	Repairing          // the target as it came, or the filter's prediction in place of an impulse or a gap
	Selecting          // the prediction of the best candidates
	Subtracting        // the target less what the best candidates explain
)

// Constants of every kind.
const (
	// DeviationPerSize is a normal distribution's deviation over its mean absolute value.
	DeviationPerSize = 1.25
	// SizeRate is that of Fallback.Size and Choice.Size.
	SizeRate = 1.0 / 64
)

// Constants of FallingBack.
const (
	// ApartSizes is the distance between prediction and last sample, in usual steps, from which they are apart.
	ApartSizes = 4.0
	// CloseRate and ApartRate are those of Fallback.Close and Fallback.Apart.
	CloseRate = 1.0 / 256
	ApartRate = 1.0 / 16
	// LeastLead is how far the last sample must lead to be taken.
	LeastLead = 0.05
)

// Constants of Repairing.
const (
	// MissRate is that of Repair.Size. An impulse counts as ImpulseSizes there, and any other miss as MissSizes at most.
	MissRate     = 0.005
	ImpulseSizes = 1.5
	MissSizes    = 7.5
	// FirstSamples are believed, since nothing is known to judge them by.
	FirstSamples = 16
	// LongestImpulse is the most samples in a row that are replaced, unless the next misses by NewImpulse times as much.
	LongestImpulse = 3
	NewImpulse     = 8.0
	// LongestBurst takes its place if the run changes sides, or moves by over ErraticShare of its miss in one row.
	LongestBurst = 6
	ErraticShare = 1.0 / 3
	// RangeMargin is how far past either end of its range, as a share of that, a channel's sample is plausible.
	RangeMargin = 1.0 / 3
	// A plausible sample's deviation is at least these multiples of the usual deviation, of the recent miss and of
	// the waves' size. DoubtInRun takes the place of the first right after an impulse.
	PlausibleDoubt = 1.5
	RecentDoubt    = 0.9
	WaveDoubt      = 0.22
	DoubtInRun     = 6.0
	// QuantumDoubt lets a move of two quanta pass at the usual threshold.
	QuantumDoubt = 0.42
	// FlickerShare is the largest quantum of a constant reading, as a share of that reading.
	FlickerShare = 0.125
	// The recent miss decays at RecentRate. A row of a gap multiplies it by GapGrowth, and a sample the waves by WaveDecay.
	RecentRate = 0.15
	GapGrowth  = 1.5
	WaveDecay  = 1 - 1.0/16384
	// The least of a wave's four misses is over WaveTaper times the greatest, and over WaveFloor deviations.
	WaveTaper = 1.0 / 16
	WaveFloor = 1.5
	// WavePeak bounds a wave's size, as a multiple of what two rows running miss it by. So an impulse on a wave adds little.
	WavePeak = 1.5
	// GreatestScore is that of an impulse in a reading that has never moved.
	GreatestScore = 1e6
)

// Constants of Selecting and Subtracting.
const (
	// LevelRate is that of the levels which Subtracting takes out of each error before it is judged.
	LevelRate = 1.0 / 16
	// MeanRate is that of the target's mean, which is what doing nothing predicts under Selecting.
	MeanRate = 1.0 / 1024
	// An error moves a level as one of LevelDeviations would at most, and Choice.Size as one of SizeGrowth sizes.
	LevelDeviations = 4.0
	SizeGrowth      = 16.0
	// An error moves Choice.Power as one of PowerGrowth usual deviations would at most, and at MeanRate. Losses are
	// in units of Power, but of no more than LastingDeviations usual ones squared, so a start-up is soon forgotten.
	PowerGrowth       = 8.0
	LastingDeviations = 4.0
	// GreatestLoss bounds a candidate's loss in one row. That of the output is about 1 on average.
	GreatestLoss = 10.0
	// RegretRate is how fast a regret is forgiven, and GreatestRegret bounds it.
	RegretRate     = 1.0 / 8192
	GreatestRegret = 300.0
	// ReviewRows pass between two reviews of what share each candidate is due, once YoungRows have.
	ReviewRows = 8
	YoungRows  = 64
	// LastAge is the greatest Choice.Age, which then goes round the last ReviewRows. A float32 can count to it.
	LastAge = 1 << 23
	// ShareReach is how far behind the leader a candidate may be and still have a share.
	ShareReach = 20.0
	// NonlinearOffsetRate is Candidate.OffsetRate of a filter with cosines or a dictionary.
	NonlinearOffsetRate = 1.0 / 128
	// FadeRate is that of a share, which takes its due once it is within FadeEnd of it.
	FadeRate = 1.0 / 32
	FadeEnd  = 1e-6
	// Up to LeastLeft, the share that the candidates leave to the mean is only the rounding of theirs. The mean then
	// counts as within MeanReach usual errors of them, since a gross impulse spoils it for long.
	LeastLeft = 1e-5
	MeanReach = 1000.0
)
