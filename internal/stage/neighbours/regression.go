package neighbours

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// moments are the sums of products of a regression's columns: the lower triangle, row by row.
// Column 0 is the target, and column k+1 is input k.
type moments []float64

// The lengths of the moments of the three regressions.
const (
	spatialMoments  = (maxTaps + 1) * (maxTaps + 2) / 2
	residualMoments = (residualOrder + 1) * (residualOrder + 2) / 2
	ownMoments      = (ownOrder + 1) * (ownOrder + 2) / 2
)

// at needs i ≥ j.
func (m moments) at(i, j int) float64 { return m[i*(i+1)/2+j] }

// add makes m = keep·m + weight·XᵀX.
func (m moments) add(columns [][]float64, keep, weight float64) {
	k := 0
	for i, a := range columns {
		for _, b := range columns[:i+1] {
			m[k] = keep*m[k] + weight*floats.Dot(a, b)
			k++
		}
	}
}

// tapSet has bit k set for input k.
type tapSet uint32

func (s tapSet) has(k int) bool { return s>>k&1 != 0 }

// solve finds the ridge regression's weights, with 0 for the inputs that are left out, and returns the share of the
// target's power that they leave unexplained. The ridge is relative to each input's power.
//
// It is a Cholesky factorisation LLᵀ, written out because it runs for every change of a subset, on at most 16 inputs.
func (m moments) solve(weights []float64, without tapSet, ridge float64) (unexplained float64) {
	var (
		l     [maxTaps][maxTaps]float64
		z     [maxTaps]float64
		input [maxTaps]int
	)
	clear(weights)
	if !(m[0] > 0) {
		return 1
	}
	n, left := 0, m[0]
	for k := range weights {
		if without.has(k) {
			continue
		}
		row, power := l[n][:], m.at(k+1, k+1)
		for j := range n {
			row[j] = (m.at(k+1, input[j]+1) - dot(row[:j], l[j][:j])) / l[j][j]
		}
		pivot := power*(1+ridge) - dot(row[:n], row[:n])
		if !(pivot > power*ridge/2) {
			continue
		}
		row[n] = math.Sqrt(pivot)
		z[n] = (m.at(k+1, 0) - dot(row[:n], z[:n])) / row[n]
		left -= z[n] * z[n]
		input[n] = k
		n++
	}
	for i := n - 1; i >= 0; i-- {
		w := z[i] / l[i][i]
		weights[input[i]] = w
		for j := range i {
			z[j] -= w * l[i][j]
		}
	}
	return max(left/m[0], 1e-12)
}

// dot is for a few values, where a call to floats.Dot costs more than the sum.
func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// push puts v at the front of a delay line.
func push(line []float64, v float64) {
	for i := len(line) - 1; i > 0; i-- {
		line[i] = line[i-1]
	}
	line[0] = v
}

// autoregression predicts a residual from those before it, newest first.
type autoregression [residualOrder]float64

// stabilise draws the poles towards zero until forecasts die away.
func (a *autoregression) stabilise() {
	for range 64 {
		if a.stable() {
			return
		}
		shrink := 1.0
		for k := range a {
			shrink *= 0.99
			a[k] *= shrink
		}
	}
	*a = autoregression{}
}

// stable is the Schur-Cohn test: every reflection coefficient is within ±1.
func (a *autoregression) stable() bool {
	b := *a
	for n := len(b) - 1; n >= 0; n-- {
		reflection := b[n]
		if !(math.Abs(reflection) < 0.9999) {
			return false
		}
		higher := b
		for k := range n {
			b[k] = (higher[k] + reflection*higher[n-1-k]) / (1 - reflection*reflection)
		}
	}
	return true
}
