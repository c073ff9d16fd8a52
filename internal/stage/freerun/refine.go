package freerun

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// A model that was fitted to predict one row has small biases, which a free run adds up. So the candidates are
// refined on the errors of their free runs, by the method of Levenberg and Marquardt. With z the terms of a formula and
// ψ the derivative of its output by their weights, a step δ solves
//
//	ψₜ = zₜ + Σ (∂yₜ/∂yₜ₋ₖ) ψₜ₋ₖ
//	(Σ ψψᵀ + μ Σ zzᵀ) δ = Σ ψ e
//
// So the damping μ holds back whatever would change the prediction of one row.

const (
	// leastGain is the share of its error that a round must remove, if there is to be another.
	leastGain = 0.03
	// ridge, times its diagonal, is added to Σ zzᵀ. Terms that were alike in the recording may part on other inputs, so
	// their weights must not grow apart.
	ridge = 0.3
)

// effort is how far a model is refined.
type effort struct {
	rounds int
	// dampings are the values of μ that each round tries, in units that make the two sums equally large.
	dampings []float64
}

// effort is greatest for a linear model, whose lightly damped poles move only by many, little damped steps.
// With cosines or an integrator, those would fit what no other input repeats.
func (t *trial) effort() effort {
	if t.hasCosines() || t.onDifferences {
		return effort{6, []float64{1, 1e-2, 1e-4}}
	}
	return effort{18, []float64{1, 1e-2, 1e-4, 1e-6, 1e-8}}
}

// summedRows is about how many rows the sums take. The errors of a free run change slowly, so more would add little.
const summedRows = 4096

// fit is a trial that also gathers the sums for a step.
type fit struct {
	trial
	// usual is the mean size of the model's errors. A larger one counts as that, so impulses count for little.
	usual float64
	every int
	// psi has ψ of the latest rows, newest first.
	psi            [][]float64
	z, slopes      []float64
	curvature, own *mat.SymDense
	gradient       *mat.VecDense
}

func newFit(t *trial) *fit {
	m := 1 + len(t.Linear) + len(t.Cosines)
	f := &fit{
		trial: *t.again(t.Part), usual: t.miss / float64(max(t.scored, 1)), every: t.scored/summedRows + 1,
		z: make([]float64, m), slopes: make([]float64, len(t.Taps)),
		curvature: mat.NewSymDense(m, nil), own: mat.NewSymDense(m, nil), gradient: mat.NewVecDense(m, nil),
	}
	for range len(t.lines[backend.Target]) + 1 {
		f.psi = append(f.psi, make([]float64, m))
	}
	f.observe = f.add
	return f
}

// add follows a row whose output and error are given. The model's samples are then its taps, in their units.
func (f *fit) add(out, e float64) {
	f.Terms(f.samples, f.z, f.slopes)
	psi := f.psi[len(f.psi)-1]
	copy(f.psi[1:], f.psi)
	f.psi[0] = psi
	copy(psi, f.z)
	for j, tap := range f.Taps {
		if tap.Channel == backend.Target && tap.Scale != 0 {
			floats.AddScaled(psi, f.slopes[j]*f.Scale/tap.Scale, f.psi[tap.Lag])
		}
	}
	const atLimit = 1 - 1e-9
	if math.Abs(out-f.Centre) >= atLimit*f.Scale*f.Limit {
		clear(psi)
	}
	if f.scored%f.every != 0 || !isFinite(e) {
		return
	}
	weight := f.usual / max(math.Abs(e), f.usual)
	v := mat.NewVecDense(len(psi), psi)
	f.curvature.SymRankOne(f.curvature, weight, v)
	f.gradient.AddScaledVec(f.gradient, weight*e/f.Scale, v)
	f.own.SymRankOne(f.own, 1, mat.NewVecDense(len(f.z), f.z))
}

// steps returns a trial of the model after a step with each damping.
func (f *fit) steps() (trials []*trial) {
	for i := range f.z {
		f.own.SetSym(i, i, (1+ridge)*f.own.At(i, i)+math.SmallestNonzeroFloat32)
	}
	for _, damping := range f.effort().dampings {
		var damped mat.SymDense
		damped.ScaleSym(damping*f.curvature.Trace()/f.own.Trace(), f.own)
		damped.AddSym(&damped, f.curvature)
		var factors mat.Cholesky
		var step mat.VecDense
		if !factors.Factorize(&damped) {
			continue
		}
		// A poor condition is no fault here, since the step is tried before it is taken.
		_ = factors.SolveVecTo(&step, f.gradient)
		if delta := step.RawVector().Data; len(delta) > 0 && isFinite(floats.Norm(delta, 1)) {
			trials = append(trials, f.again(moved(f.Part, delta)))
		}
	}
	return trials
}

// moved returns a formula whose weights have changed by delta, which is in the order of its terms.
func moved(p formula.Part, delta []float64) formula.Part {
	p.Bias += delta[0]
	p.Linear = floats.AddTo(make([]float64, len(p.Linear)), p.Linear, delta[1:][:len(p.Linear)])
	p.Cosines = slices.Clone(p.Cosines)
	for i := range p.Cosines {
		p.Cosines[i].Weight += delta[1+len(p.Linear)+i]
	}
	return p
}

// refine puts a better model in place of each of some trials, which have run, for as long as it finds one.
func refine(ctx context.Context, rec recording, trials []*trial) error {
	for round := 1; len(trials) > 0; round++ {
		fits, running := make([]*fit, len(trials)), make([]*trial, len(trials))
		for k, t := range trials {
			fits[k] = newFit(t)
			running[k] = &fits[k].trial
		}
		if err := runAll(ctx, rec, running); err != nil {
			return err
		}
		steps := make([][]*trial, len(fits))
		for k, f := range fits {
			steps[k] = f.steps()
		}
		if err := runAll(ctx, rec, slices.Concat(steps...)); err != nil {
			return err
		}
		var gaining []*trial
		for k, t := range trials {
			before := t.miss
			if *t = *slices.MinFunc(append(steps[k], t), byMiss); t.miss < (1-leastGain)*before && round < t.effort().rounds {
				gaining = append(gaining, t)
			}
		}
		trials = gaining
	}
	return nil
}
