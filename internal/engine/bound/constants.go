package bound

// `make generate` writes these to kernels/constants.cuh.

// A rate is the weight of the newest row in a running mean.
const (
	// Loudest is 0.8 dB, which leaves room for rounding under the promised 1 dB.
	Loudest = 1.2
	// Advance is the share of a rehearsal's squares that may be spent before they come again. With it the limit is 0.93 dB.
	Advance = 0.04
	// SpendRate is the most of its credit that one row may spend. So the output is led back, and does not jump.
	SpendRate = 1.0 / 8
	// TallestWave is above 1 because a true leak may hide a part of the wanted signal's tallest wave.
	TallestWave = 1.5
	// A wave of over JumpUsuals times State.Usual is a jump of the estimate, if that has made it JumpRatio times taller.
	JumpUsuals = 6.0
	JumpRatio  = 2.0
	UsualRate  = 1.0 / 64
	// StepUsuals is less, since a jump is likely at a break. The doubt is then at least BreakDoubt.
	StepUsuals = 4.5
	BreakDoubt = -0.5

	// LevelRate, TrendRate and MeanRate are those of State.Level, Trend and Mean. The last is the least at which a
	// float32 still moves.
	LevelRate = 1.0 / 16
	TrendRate = 1.0 / 4096
	MeanRate  = 1.0 / (1 << 20)
	// EnvelopeKeep and PeakKeep are what a row leaves of State.Envelope and of State.Peak.
	EnvelopeKeep = 1 - 1.0/1024
	PeakKeep     = 1 - 1.0/16384

	// OffsetRate is the fastest that State.Offset follows the estimate.
	OffsetRate = 1.0 / 8
	// CededShare is that of State.Cede, which is called once in a run of rows.
	CededShare = 0.25
	// DoubtRate is the most that one row moves State.Doubt, and LeastDoubt is where that stops falling.
	DoubtRate  = 1.0 / 128
	LeastDoubt = -3.0
	// HarmlessRatio lets the doubt fall where the estimate changes next to nothing.
	HarmlessRatio = 1.02
	// FaintShare of the envelope is a slow part too faint to judge by.
	FaintShare = 0.1

	// Greatest bounds the samples and estimates that are judged, so that their sums stay finite in float32.
	Greatest = 1e36
	// Least is the smallest size that is divided by.
	Least = 1e-36
)

// The places of a state's numbers in Fields. Each of the Means takes two.
const (
	RowsAt = iota
	OriginAt
	LevelAt
	_
	TrendAt
	_
	MeanAt
	_
	LastAt
	RefusalsAt
	EnvelopeAt
	UsualAt
	PeakAt
	SquaresAt
	CreditAt
	OffsetAt
	DoubtAt
	Numbers
)
