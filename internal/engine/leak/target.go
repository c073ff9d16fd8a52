package leak

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/bound"
)

// Standing is how one candidate is doing on one target.
type Standing struct {
	// Size is its usual error, in the rows that teach it most. It is 0 at first.
	Size float64
	// Regret is how much more it has lost of late than the best candidate.
	Regret float64
	// Share is its weight in the estimate. Use is the mean of that, in which later runs count for more.
	Share, Use float64
	// Missed is the share of R that came from rows which the target could not learn from, as before it started.
	// It learns faster by as much.
	Missed float64
}

// Target is one target's state, in the form that all backends exchange. A float32 backend rounds on import, and
// exports exactly what it holds.
type Target struct {
	Bound bound.State
	// The estimate is Mix·z + Base + Carry. Base keeps it where it was when the features' means move. Carry does the
	// same when the weights and shares move, and fades to 0 over the run.
	Base, Carry float64
	// Samples are those of the run in progress.
	Samples [RunRows]float64
	// Standings has one for doing nothing, and then one for each candidate.
	Standings []Standing
	// Weights are the candidates'. Mix has one for each feature: their sum, weighted by their shares.
	Weights, Mix []float64
}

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
func (t *Target) Fields() []*float64 { return t.AppendFields(nil) }

// AppendFields is Fields, in a list that can be used again.
func (t *Target) AppendFields(fields []*float64) []*float64 {
	fields = append(append(fields, t.Bound.Fields()...), &t.Base, &t.Carry)
	each := func(values []float64) {
		for i := range values {
			fields = append(fields, &values[i])
		}
	}
	each(t.Samples[:])
	for k := range t.Standings {
		s := &t.Standings[k]
		fields = append(fields, &s.Size, &s.Regret, &s.Share, &s.Use, &s.Missed)
	}
	each(t.Weights)
	each(t.Mix)
	return fields
}

// IsSound reports whether a state from outside keeps every output finite, and the choice among candidates working.
// Weights that are not finite are cleared by the next run.
func (t *Target) IsSound() bool {
	for _, s := range t.Standings {
		if !(s.Regret >= 0 && s.Regret <= GreatestRegret && s.Share >= 0 && s.Share <= 1+FadeEnd && max(math.Abs(s.Use), math.Abs(s.Missed)) <= 2) {
			return false
		}
	}
	return t.Bound.IsSound()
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
