package twosided

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// A model is the whitening matrix A of a window: e = A y. Row t of A is a prediction-error filter on y[t−p] … y[t].
// The first p rows have fewer samples before them, and use the filters of lower order, scaled to the same variance.
type model struct {
	rows, lags int // lags is p
	// filters[k] has the k+1 taps for y[t−k] … y[t].
	filters [modelLags + 1][modelLags + 1]float64
	// columns[i] is column i of A, from its diagonal down. Those after p are like that of p.
	columns [modelLags + 1][modelLags + 1]float64
	// diagonal is that of Q = AᵀA, away from the ends.
	diagonal float64
	solver   robust.Cholesky
	changes  []float64 // scratch
}

// noiseFloor is white noise that the fit adds, as a share of the changes' power, so that a pure tone has a stable model.
const noiseFloor = 1e-7

// fit models the changes of y by their own past, with Yule and Walker's equations. Each filter's taps sum to 0,
// so an offset has no error. With one lag the model is a random walk, which interpolates by straight lines.
func (m *model) fit(y []float64, lags int) {
	var r [modelLags]float64
	if lags > 1 {
		m.autocorrelate(r[:lags], y)
	}
	if r[0] == 0 {
		lags = 1
	}
	m.rows, m.lags = len(y), lags

	r[0] *= 1 + noiseFloor
	m.solver.Factorise(lags-1, lags, func(i, j int) float64 { return r[i-j] })
	// Each order's equations are the first so many. The highest comes first, and the others are scaled to its errors.
	least := 0.0
	for order := lags; order > 0; order-- {
		weights := r
		variance, scale := r[0]-m.solver.Solve(weights[1:order]), 1.0
		if order == lags {
			least = variance
		} else {
			scale = math.Sqrt(least / variance)
		}
		weights[0] = -1
		m.setFilter(weights[:order], -scale)
	}

	for i := range lags + 1 {
		for down := range lags + 1 {
			order := min(i+down, lags)
			m.columns[i][down] = m.filters[order][order-down]
		}
	}
	inner := m.columns[lags][:lags+1]
	m.diagonal = robust.Dot(inner, inner)
}

// autocorrelate sets r to the autocorrelation of y's changes. The ends are tapered, lest they count as steps.
func (m *model) autocorrelate(r, y []float64) {
	m.changes = room.Resized(m.changes, len(y)-1)
	changes := floats.SubTo(m.changes, y[1:], y[:len(y)-1])
	taper := len(changes) / 16
	for t := range taper {
		along := (float64(t) + 0.5) / float64(taper)
		weight := along * along * (3 - 2*along)
		changes[t] *= weight
		changes[len(changes)-1-t] *= weight
	}
	for d := range r {
		r[d] = floats.Dot(changes[d:], changes[:len(changes)-d])
	}
}

// setFilter stores the filter on samples that is so many times a on their changes. a has the newest change's tap first.
func (m *model) setFilter(a []float64, scale float64) {
	k := len(a)
	clear(m.filters[k][:])
	for i, tap := range a {
		m.filters[k][k-i] += scale * tap
		m.filters[k][k-i-1] -= scale * tap
	}
}

// column returns what y[i] adds to e[i], e[i+1] and so on.
func (m *model) column(i int) []float64 { return m.columns[min(i, m.lags)][:min(m.lags+1, m.rows-i)] }

// isInner tells whether column i of A has the full filter throughout.
func (m *model) isInner(i int) bool { return i >= m.lags && i+m.lags < m.rows }

// whiten sets e = A y.
func (m *model) whiten(e, y []float64) {
	p := min(m.lags, len(y))
	for t := range p {
		e[t] = robust.Dot(m.filters[t][:t+1], y)
	}
	correlate(e[p:], y, m.filters[m.lags][:m.lags+1])
}

// gradient returns (Aᵀe)[i], which is half the slope of |e|² along y[i].
func (m *model) gradient(e []float64, i int) float64 { return robust.Dot(m.column(i), e[i:]) }

// gradients sets g = Aᵀe.
func (m *model) gradients(g, e []float64) {
	n, p := m.rows, m.lags
	correlate(g[:n-p], e, m.columns[p][:p+1])
	for t := range p {
		g[t], g[n-1-t] = m.gradient(e, t), m.gradient(e, n-1-t)
	}
}

// move updates the errors from row i on, for a change in y[i].
func (m *model) move(e []float64, i int, change float64) {
	for k, tap := range m.column(i) {
		e[k] += tap * change
	}
}

// precision returns Q[i][j], for i ≤ j.
func (m *model) precision(i, j int) float64 {
	switch {
	case j-i > m.lags:
		return 0
	case i == j && m.isInner(i):
		return m.diagonal
	}
	return robust.Dot(m.column(i)[j-i:], m.column(j))
}

// correlate sets out[t] = Σ taps[k] x[t+k], four at a time.
func correlate(out, x, taps []float64) {
	t := 0
	for ; t+4 <= len(out); t += 4 {
		var s0, s1, s2, s3 float64
		x0, x1, x2 := x[t], x[t+1], x[t+2]
		ahead := x[t+3:][:len(taps)]
		for k, tap := range taps {
			x3 := ahead[k]
			s0 += tap * x0
			s1 += tap * x1
			s2 += tap * x2
			s3 += tap * x3
			x0, x1, x2 = x1, x2, x3
		}
		out[t], out[t+1], out[t+2], out[t+3] = s0, s1, s2, s3
	}
	for ; t < len(out); t++ {
		out[t] = robust.Dot(taps, x[t:])
	}
}
