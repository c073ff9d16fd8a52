package leak

import "github.com/rffbank/rffbank/internal/engine/bound"

// `make generate` writes these to kernels/constants.cuh.

// RunRows is the length of a run. Weights stand still during one, so they are judged on rows that they have not seen.
const RunRows = 32

// Constants of the choice among a target's candidates. Regrets and handicaps are in rows: a candidate whose squared
// errors are 1% above the best one's gains a regret of 0.01 a row.
const (
	// GreatestLoss bounds the regret of one row, so that a fault in a reference cannot undo a long lead.
	GreatestLoss = 2.0
	// RegretRate is how fast a regret is forgiven, and GreatestRegret bounds it. That outlasts a syllable in which a
	// short memory wins by following a second talker.
	RegretRate     = 1.0 / 8192
	GreatestRegret = 600.0
	// ShareReach is how far behind the leader a candidate may be and still have a share.
	ShareReach = 20.0
	// FadeRate moves a share half of the way to its due in one run. It takes its due once it is within FadeEnd of it.
	FadeRate = 0.5 / RunRows
	FadeEnd  = 1e-4
	// LeastUse is the Standing.Use under which a candidate cannot gain on rows that it has learned from before.
	// Those flatter it by as much as it has weights.
	LeastUse = 0.05
	// GreatestSquare bounds what one row adds to a candidate's power, which is its sum of squared errors in a run. The
	// unit is the target's mean distance from its mean. So a spike in a reference, which the bound refuses, costs little.
	GreatestSquare = 16.0
)

// Constants of a target's learning.
const (
	// SizeGrowth is the most Sizes that a run's errors count as, in Standing.Size.
	SizeGrowth = 2.0
	// LoudRun halves what a run teaches when the size of its errors is γ/LoudRun^¼, and the fall is steep. So the rows in which
	// a second talker happens to pass through 0 are not learned from either.
	LoudRun = 4.0
	// BaseRate is the share of Target.Base that fades in a run in which no candidate is in use. It is slow enough to keep
	// the output's level while a changed path is learned again.
	BaseRate = 1.0 / 64
)

// A run is what the references tell the targets about RunRows rows: a head, the features, the moves of their
// means, and then a lesson for each candidate. Each vector in it has a number for each row.
// Only the features are ready before the run's last row has come.
const (
	// TaughtAt is a vector of 1 for each row that may be learned from, and 0 for the others.
	TaughtAt = 0
	// UseRateAt is the weight of this run in Standing.Use. It is 0 if the candidates have learned from its rows before.
	UseRateAt = RunRows
	// PerTaughtAt is 1 over the number of rows that may be learned from.
	PerTaughtAt = RunRows + 1
	// FeaturesAt is a vector for each feature.
	FeaturesAt = 2 * RunRows
)

// The parts of a lesson.
const (
	// LeverageAt is a vector of each row's share in what the run teaches.
	LeverageAt = 0
	// SizeRateAt is the run's share in all that the candidate knows, and its weight in Standing.Size and Missed.
	SizeRateAt = RunRows
	// NarrownessAt is Size over γ of the Cauchy loss.
	NarrownessAt = RunRows + 1
	// GreatestHasteAt is the most that the gains can be multiplied by, and not overshoot.
	GreatestHasteAt = RunRows + 2
	// GainsAt is a vector for each feature: how far each row's error moves that weight.
	GainsAt = 2 * RunRows
)

// The places of a target's numbers in Target.Fields. Plan.WeightsAt and MixAt give the others.
const (
	BaseAt      = bound.Numbers
	CarryAt     = BaseAt + 1
	SamplesAt   = CarryAt + 1
	StandingsAt = SamplesAt + RunRows
)

// The places of a Standing's numbers.
const (
	SizeAt = iota
	RegretAt
	ShareAt
	UseAt
	MissedAt
	StandingNumbers
)
