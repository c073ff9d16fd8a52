// Package baseline holds the classical filters that the bank is compared with, in plain float64.
package baseline

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// RLS is linear recursive least squares with a bias term:
//
//	y = w·x;  g = P x;  k = λ + x·g;  w += g (d − y)/k;  P = (P − g gᵀ/k)/λ
//
// Each output is made before its target is seen. A missing (non-finite) target teaches nothing,
// and a missing input holds the last good one.
type RLS struct {
	Lags   int
	Forget float64 // λ, in (0, 1]
}

// Predict returns, for each t, the prediction of signal[t] from samples t−1 … t−Lags.
func (r RLS) Predict(signal []float64) []float64 {
	return r.run(signal, [][]float64{signal}, 1)
}

// Identify returns, for each t, the estimate of target[t] from samples t … t−Lags+1 of each input.
func (r RLS) Identify(target []float64, inputs ...[]float64) []float64 {
	return r.run(target, inputs, 0)
}

// initialP is the inverse of the starting ridge, for signals of unit variance.
const initialP = 1e4

func (r RLS) run(target []float64, inputs [][]float64, delay int) []float64 {
	n := len(inputs)*r.Lags + 1
	x, w, g := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil), mat.NewVecDense(n, nil)
	x.SetVec(n-1, 1)
	p := mat.NewSymDense(n, nil)
	for i := range n {
		p.SetSym(i, i, initialP)
	}
	targetUnits := unitsOf(target)
	inputUnits := make([]units, len(inputs))
	for i, input := range inputs {
		inputUnits[i] = unitsOf(input)
	}

	out := make([]float64, len(target))
	for t, d := range target {
		for i, input := range inputs {
			line := x.RawVector().Data[i*r.Lags:][:r.Lags]
			copy(line[1:], line)
			if t >= delay && finite(input[t-delay]) {
				line[0] = inputUnits[i].standardise(input[t-delay])
			}
		}
		y := mat.Dot(w, x)
		out[t] = targetUnits.mean + targetUnits.deviation*y
		if !finite(d) {
			continue
		}
		g.MulVec(p, x)
		k := r.Forget + mat.Dot(x, g)
		w.AddScaledVec(w, (targetUnits.standardise(d)-y)/k, g)
		p.SymRankOne(p, -1/k, g)
		// In directions that the input never excites, forgetting would grow P until it overflowed.
		if p.Trace() < maxP {
			floats.Scale(1/r.Forget, p.RawSymmetric().Data)
		}
	}
	return out
}

const maxP = 1e10

// units make the starting ridge mean the same for a signal of any size.
type units struct{ mean, deviation float64 }

func unitsOf(signal []float64) units {
	present := appendFinite(nil, signal)
	if len(present) == 0 {
		return units{0, 1}
	}
	mean, deviation := stat.PopMeanStdDev(present, nil)
	if !(deviation > 0) {
		deviation = 1
	}
	return units{mean, deviation}
}

func (u units) standardise(v float64) float64 { return (v - u.mean) / u.deviation }

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func appendFinite(dst, values []float64) []float64 {
	for _, v := range values {
		if finite(v) {
			dst = append(dst, v)
		}
	}
	return dst
}
