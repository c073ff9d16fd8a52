package reference

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// Targets is the definition of leak.Targets.
type Targets struct {
	plan    *leak.Plan
	wiring  leak.Wiring
	targets []leak.Target
	// scores has a number for each standing of the target in hand: its power, then its loss, and then its claim.
	scores []float64
}

// rows has a number for each row of a run.
type rows [leak.RunRows]float64

// NewTargets returns targets that have seen nothing.
func NewTargets(spec leak.Spec) *Targets {
	t := &Targets{plan: spec.Plan, wiring: spec.Targets, scores: make([]float64, 1+len(spec.Candidates))}
	for range spec.Targets.In {
		t.targets = append(t.targets, spec.NewTarget())
	}
	return t
}

// Step is that of leak.Targets.
func (ts *Targets) Step(b *leak.Batch[float64]) error {
	for i := range ts.targets {
		t := &ts.targets[i]
		for k := range b.Parts() {
			part := b.Part(k, ts.plan)
			for row := part.From; row < part.To; row++ {
				at := part.Row + row - part.From
				t.Samples[row] = float64(b.In[at*b.Channels+ts.wiring.In[i]])
				fade := float64(leak.RunRows-1-row) / leak.RunRows
				estimate := mixed(t, part.Run, row) + fade*t.Carry
				b.Out[at*b.Width+ts.wiring.Out[i]] = float32(t.Bound.Step(t.Samples[row], estimate))
			}
			if part.To == leak.RunRows {
				ts.endRun(t, part.Run)
			}
		}
	}
	return nil
}

// explained is w·z in one row.
func explained(weights, features []float64, row int) (sum float64) {
	for i, w := range weights {
		sum += w * features[i*leak.RunRows+row]
	}
	return sum
}

// mixed is the estimate without the carry.
func mixed(t *leak.Target, run []float64, row int) float64 {
	return explained(t.Mix, run[leak.FeaturesAt:], row) + t.Base
}

// lesson is what a run's samples have to teach.
type lesson struct {
	// present is 1 for each row that counts, and 0 for the others. count is its sum.
	present rows
	count   float64
	// presence is the count, as a share of the rows that were taught.
	presence float64
	// samples are less their mean. perSpread is 1 over their mean size.
	samples   rows
	perSpread float64
}

func (ts *Targets) endRun(t *leak.Target, run []float64) {
	l := newLesson(t, run)
	ts.scores[0] = l.power(&l.samples)
	for c, span := range ts.plan.Spans {
		errors := l.samples
		for row := range errors {
			errors[row] -= explained(t.WeightsOf(span), run[leak.FeaturesAt+span.Feature*leak.RunRows:], row)
		}
		l.centre(&errors)
		ts.scores[1+c] = l.power(&errors)
		if ts.plan.Candidates[c].Steps {
			l.takeSteps(&errors)
		}
		l.learn(t.WeightsOf(span), &t.Standings[1+c], &errors, run[span.Lesson:])
	}
	before := mixed(t, run, leak.RunRows-1)
	ts.lose(t.Standings, l.count, run[leak.UseRateAt])
	ts.reshare(t.Standings, l.count, run[leak.UseRateAt])
	t.Remix(ts.plan)
	t.Base -= leak.BaseRate * t.Standings[0].Share * t.Base
	t.Carry = before - mixed(t, run, leak.RunRows-1)
	if t.Bound.Refusals > 0 {
		// An estimate that was refused is not worth keeping to.
		t.Carry = 0
	}
	t.Base += floats.Dot(t.Mix, run[ts.plan.MovesAt:][:len(t.Mix)]) - t.Bound.Cede()
	if !finite(t.Base) {
		t.Base = 0
	}
}

// newLesson has no rows if the target stood still, as a dead or clipped one does, or if a reference is not believed.
func newLesson(t *leak.Target, run []float64) (l lesson) {
	// Measured from one of them, samples far from 0 lose no digits.
	last := 0.0
	for row, v := range t.Samples {
		if finite(v) && run[leak.TaughtAt+row] > 0 {
			last = clamp(v, bound.Greatest)
			l.present[row], l.samples[row] = 1, last
		}
	}
	floats.AddConst(-last, l.samples[:])
	l.count = floats.Sum(l.present[:])
	l.centre(&l.samples)
	spread := floats.Norm(l.samples[:], 1) / max(l.count, 1)
	if spread < bound.Least || t.Bound.HoldsJump() {
		return lesson{}
	}
	l.perSpread, l.presence = 1/spread, l.count*run[leak.PerTaughtAt]
	return l
}

// centre takes out the mean of the rows that count, and zeroes the others.
func (l *lesson) centre(v *rows) {
	mean := floats.Dot(v[:], l.present[:]) / max(l.count, 1)
	for row := range v {
		v[row] = (v[row] - mean) * l.present[row]
	}
}

func (l *lesson) power(errors *rows) (sum float64) {
	for _, e := range errors {
		// This also bounds a NaN.
		if v := square(e * l.perSpread); v < leak.GreatestSquare {
			sum += v
		} else {
			sum += leak.GreatestSquare
		}
	}
	return sum
}

func square(v float64) float64 { return v * v }

func (l *lesson) takeSteps(errors *rows) {
	for row := leak.RunRows - 1; row > 0; row-- {
		errors[row] = (errors[row] - errors[row-1]) * l.present[row] * l.present[row-1]
	}
	errors[0] = 0
}

// learn does w += haste·G ψ(e), with the Cauchy influence ψ(e) = e/(1 + loudness + e²/γ²).
func (l *lesson) learn(weights []float64, s *leak.Standing, errors *rows, shared []float64) {
	s.Missed += shared[leak.SizeRateAt] * (1 - l.presence - s.Missed)
	haste := min(1/max(1-s.Missed, bound.Least), shared[leak.GreatestHasteAt])
	size := 0.0
	for row, e := range errors {
		size += shared[leak.LeverageAt+row] * math.Abs(e)
	}
	if !finite(size) {
		clear(weights)
		s.Size = 0
		return
	}
	if s.Size < bound.Least {
		s.Size = size
	}
	s.Size += haste * l.presence * shared[leak.SizeRateAt] * (min(size, leak.SizeGrowth*s.Size) - s.Size)

	perGamma := shared[leak.NarrownessAt] / max(s.Size, bound.Least)
	loudness := leak.LoudRun * square(square(size*perGamma))
	for row, e := range errors {
		errors[row] = e / (1 + loudness + square(e*perGamma))
	}
	for i := range weights {
		weights[i] += haste * floats.Dot(shared[leak.GainsAt+i*leak.RunRows:][:leak.RunRows], errors[:])
	}
}

// lose adds the run's losses to the regrets. A loss is about the logarithm of a power over the least.
func (ts *Targets) lose(standings []leak.Standing, count, useRate float64) {
	best, ours := floats.Min(ts.scores), 0.0
	for k, power := range ts.scores {
		ts.scores[k] = leak.GreatestLoss * (power - best) / (power + best + bound.Least)
		ours += standings[k].Share * ts.scores[k]
	}
	least := math.Inf(1)
	for k, loss := range ts.scores {
		s := &standings[k]
		if flattered := k > 0 && useRate == 0 && s.Use < leak.LeastUse; flattered {
			loss = max(loss, ours)
		}
		s.Regret += count * (loss - leak.RegretRate*s.Regret)
		least = min(least, s.Regret)
	}
	for k := range standings {
		standings[k].Regret = min(standings[k].Regret-least, leak.GreatestRegret)
	}
}

// reshare moves each share towards its due, which falls from the leader's to 0 at ShareReach behind it.
func (ts *Targets) reshare(standings []leak.Standing, count, useRate float64) {
	ts.scores[0] = standings[0].Regret
	for c, candidate := range ts.plan.Candidates {
		ts.scores[1+c] = standings[1+c].Regret + candidate.Handicap
	}
	leader := floats.Min(ts.scores)
	for k, behind := range ts.scores {
		near := max(leak.ShareReach-(behind-leader), 0)
		ts.scores[k] = near * near
	}
	total := floats.Sum(ts.scores)
	for k, claim := range ts.scores {
		s, due := &standings[k], claim/total
		s.Share += count * leak.FadeRate * (due - s.Share)
		if math.Abs(due-s.Share) < leak.FadeEnd {
			s.Share = due
		}
		s.Use += count * useRate * (s.Share - s.Use)
	}
}

// Export is that of leak.Targets.
func (ts *Targets) Export(first int, states []leak.Target) error {
	for k := range states {
		copyTarget(&states[k], &ts.targets[first+k])
	}
	return nil
}

// Import is that of leak.Targets.
func (ts *Targets) Import(first int, states []leak.Target) error {
	for k := range states {
		copyTarget(&ts.targets[first+k], &states[k])
	}
	return nil
}

func copyTarget(to, from *leak.Target) {
	fields := to.Fields()
	for i, v := range from.Fields() {
		*fields[i] = *v
	}
}

// BatchBytes asks for one run at a time.
func (*Targets) BatchBytes() int { return 0 }

// Close has nothing to free.
func (*Targets) Close() error { return nil }
