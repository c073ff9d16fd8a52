package leak

import "github.com/rffbank/rffbank/internal/engine/bound"

// Constants of the choice among a target's candidates. Regrets and handicaps are in rows: a candidate whose squared
// errors are 1% above the best one's gains a regret of 0.01 a row.
const (
	// GreatestLoss bounds the regret of one row, so that a fault in a reference cannot undo a long lead.
	GreatestLoss = 2.0
	// RegretRate is how fast a regret is forgiven, and GreatestRegret bounds it.
	RegretRate     = 1.0 / 8192
	GreatestRegret = 300.0
	// ShareReach is how far behind the leader a candidate may be and still have a share.
	ShareReach = 20.0
	// FadeRate moves a share half of the way to its due in one run. It takes its due once it is within FadeEnd of it.
	FadeRate = 0.5 / RunRows
	FadeEnd  = 1e-4
	// LeastUse is the Standing.Use under which a candidate cannot gain on rows that it has learned from before.
	// Those flatter it by as much as it has weights.
	LeastUse = 0.05
	// GreatestPower bounds a candidate's squared errors in one run, in units of the target's mean distance from its mean.
	GreatestPower = 1e30
)

// Standing is how one candidate is doing on one target.
type Standing struct {
	// Size is its usual error, in the rows that teach it most. It is 0 at first.
	Size float64
	// Regret is how much more it has lost of late than the best candidate.
	Regret float64
	// Share is its weight in the estimate. Use is the mean of that, in which later runs count for more.
	Share, Use float64
}

// The places of a Standing's numbers.
const (
	SizeAt = iota
	RegretAt
	ShareAt
	UseAt
	StandingNumbers
)

// Target is one target's state, in the form that all backends exchange. A float32 backend rounds on import, and
// exports exactly what it holds.
type Target struct {
	Bound bound.State
	// The estimate is Mix·z + Base + Carry. Base keeps it where it was when a reference gets a new centre. Carry does
	// the same when the weights move, and fades to 0 over the run.
	Base, Carry float64
	// Samples are those of the run in progress.
	Samples [RunRows]float64
	// Standings has one for doing nothing, and then one for each candidate.
	Standings []Standing
	// Weights are the candidates'. Mix has one for each feature: their sum, weighted by their shares.
	Weights, Mix []float64
}

// The places of a target's numbers in Fields. Plan.WeightsAt and MixAt give the others.
const (
	BaseAt      = bound.Numbers
	CarryAt     = BaseAt + 1
	SamplesAt   = CarryAt + 1
	StandingsAt = SamplesAt + RunRows
)

// WeightsAt is the place of the first weight.
func (p *Plan) WeightsAt() int { return StandingsAt + StandingNumbers*(1+len(p.Candidates)) }

// MixAt is the place of the first number of the mix.
func (p *Plan) MixAt() int { return p.WeightsAt() + p.Weights }

// TargetNumbers counts a target's numbers.
func (p *Plan) TargetNumbers() int { return p.MixAt() + p.Features }

// NewTarget returns the state of a target that has seen nothing.
func (p *Plan) NewTarget() Target {
	t := Target{Standings: make([]Standing, 1+len(p.Candidates)), Weights: make([]float64, p.Weights), Mix: make([]float64, p.Features)}
	t.Standings[0].Share = 1
	return t
}

// Fields lists the target's numbers, in the order in which backends and checkpoints keep them.
func (t *Target) Fields() []*float64 {
	fields := make([]*float64, 0, StandingsAt+StandingNumbers*len(t.Standings)+len(t.Weights)+len(t.Mix))
	fields = append(append(fields, t.Bound.Fields()...), &t.Base, &t.Carry)
	each := func(values []float64) {
		for i := range values {
			fields = append(fields, &values[i])
		}
	}
	each(t.Samples[:])
	for k := range t.Standings {
		s := &t.Standings[k]
		fields = append(fields, &s.Size, &s.Regret, &s.Share, &s.Use)
	}
	each(t.Weights)
	each(t.Mix)
	return fields
}

// WeightsOf returns those of one candidate.
func (t *Target) WeightsOf(s Span) []float64 { return t.Weights[s.Weight:][:s.Count] }

// Remix sets the mix from the weights and shares.
func (t *Target) Remix(p *Plan) {
	clear(t.Mix)
	for c, span := range p.Spans {
		for i, w := range t.WeightsOf(span) {
			t.Mix[span.Feature+i] += t.Standings[1+c].Share * w
		}
	}
}

// Leader returns the candidate that has the largest share, or −1 if doing nothing has.
func (t *Target) Leader() int {
	leader := 0
	for k, s := range t.Standings {
		if s.Share > t.Standings[leader].Share {
			leader = k
		}
	}
	return leader - 1
}
