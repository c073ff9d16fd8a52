package twosided

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// A model is the whitening matrix A of a window: e = A y. Row t of A is a prediction-error filter on y[t−p] … y[t].
// The first p rows have fewer samples before them, and use the filters of lower order, scaled to the same variance.
type model struct {
	rows    int
	lags    int         // p
	filters [][]float64 // filters[k] has the k+1 taps for y[t−k] … y[t]
	band    []float64   // band[d] is Q[t][t+d] away from the ends, where Q = AᵀA

	changes, correlation, predictor, previous []float64 // scratch
}

// noiseFloor is white noise that the fit adds, as a share of the changes' power, so that a pure tone has a stable model.
const noiseFloor = 1e-7

// fit models the changes of y by their own past, with the Levinson-Durbin recursion. Each filter's taps sum to 0,
// so an offset has no error. With one lag the model is a random walk, which interpolates by straight lines.
func (m *model) fit(y []float64, lags int) {
	m.rows = len(y)
	for len(m.filters) <= lags {
		m.filters = append(m.filters, make([]float64, len(m.filters)+1))
	}
	r := m.autocorrelation(y, lags)
	if r[0] == 0 {
		lags = 1
	}
	m.lags = lags

	a := zeroed(m.predictor, 1)
	a[0] = 1
	m.setFilter(a)
	for k, variance := 1, r[0]*(1+noiseFloor); k < lags; k++ {
		sum := 0.0
		for i, tap := range a {
			sum += tap * r[k-i]
		}
		reflection := -sum / variance
		a = append(a, 0)
		m.previous = append(m.previous[:0], a...)
		for i := range a {
			a[i] += reflection * m.previous[k-i]
		}
		remaining := 1 - reflection*reflection
		variance *= remaining
		for _, lower := range m.filters[1 : k+1] {
			scale(lower, math.Sqrt(remaining))
		}
		m.setFilter(a)
	}
	m.predictor = a

	full := m.filters[lags]
	m.band = zeroed(m.band, lags+1)
	for d := range m.band {
		m.band[d] = robust.Dot(full[d:], full)
	}
}

// autocorrelation returns that of y's changes, at lags 0 … n−1. The ends are tapered, lest they count as steps.
func (m *model) autocorrelation(y []float64, n int) []float64 {
	m.correlation = zeroed(m.correlation, n)
	if n == 1 {
		return m.correlation
	}
	changes := zeroed(m.changes, len(y)-1)
	for t := range changes {
		changes[t] = y[t+1] - y[t]
	}
	taper := len(changes) / 16
	for t := range taper {
		along := (float64(t) + 0.5) / float64(taper)
		weight := along * along * (3 - 2*along)
		changes[t] *= weight
		changes[len(changes)-1-t] *= weight
	}
	for d := range n {
		m.correlation[d] = robust.Dot(changes[d:], changes)
	}
	m.changes = changes
	return m.correlation
}

// setFilter stores the filter on samples that equals a on their changes. a has the newest change's tap first.
func (m *model) setFilter(a []float64) {
	k := len(a)
	filter := m.filters[k]
	clear(filter)
	for i, tap := range a {
		filter[k-i] += tap
		filter[k-i-1] -= tap
	}
}

// tap returns A[t][i], for i within the lags of t.
func (m *model) tap(t, i int) float64 {
	k := min(t, m.lags)
	return m.filters[k][k-(t-i)]
}

// whiten sets e = A y.
func (m *model) whiten(e, y []float64) {
	p := min(m.lags, len(y))
	for t := range p {
		e[t] = robust.Dot(m.filters[t], y)
	}
	correlate(e[p:], y, m.filters[m.lags])
}

// isInner tells whether column i of A has the full filter throughout.
func (m *model) isInner(i int) bool { return i >= m.lags && i+m.lags < m.rows }

// gradient returns (Aᵀe)[i], which is half the slope of |e|² along y[i].
func (m *model) gradient(e []float64, i int) float64 {
	sum := 0.0
	if m.isInner(i) {
		after := e[i : i+m.lags+1]
		for k, tap := range m.filters[m.lags] {
			sum += tap * after[m.lags-k]
		}
		return sum
	}
	for t := i; t <= i+m.lags && t < m.rows; t++ {
		sum += m.tap(t, i) * e[t]
	}
	return sum
}

// move updates e for a change in y[i].
func (m *model) move(e []float64, i int, change float64) {
	if m.isInner(i) {
		after := e[i : i+m.lags+1]
		for k, tap := range m.filters[m.lags] {
			after[m.lags-k] += tap * change
		}
		return
	}
	for t := i; t <= i+m.lags && t < m.rows; t++ {
		e[t] += m.tap(t, i) * change
	}
}

// precision returns Q[i][j], for i ≤ j.
func (m *model) precision(i, j int) float64 {
	if j-i > m.lags {
		return 0
	}
	if m.isInner(i) {
		return m.band[j-i]
	}
	sum := 0.0
	for t := j; t <= i+m.lags && t < m.rows; t++ {
		sum += m.tap(t, i) * m.tap(t, j)
	}
	return sum
}
