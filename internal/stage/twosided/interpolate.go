package twosided

import (
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// An interpolator solves with Q, restricted to some rows. Like Q, that is banded.
type interpolator struct {
	rows     []int
	factors  robust.Cholesky
	solution []float64
}

func (s *interpolator) factorise(m *model) {
	s.factors.Factorise(len(s.rows), m.lags, func(i, j int) float64 { return m.precision(s.rows[j], s.rows[i]) })
}

// pose factorises Q, and sets s.solution to Aᵀe at s.rows.
func (s *interpolator) pose(m *model, e []float64) {
	s.factorise(m)
	s.solution = s.solution[:0]
	for _, row := range s.rows {
		s.solution = append(s.solution, m.gradient(e, row))
	}
}

// splitGain finds how much |e|² would fall if y were free at s.rows.
// The gain of the first k rows is the sum of the first k squares in s.solution.
func (s *interpolator) splitGain(m *model, e []float64) {
	s.pose(m, e)
	s.factors.Forward(s.solution)
}

// excess returns how far y stands above its interpolation at s.rows. The values last until the next call.
func (s *interpolator) excess(m *model, e []float64) []float64 {
	s.pose(m, e)
	s.factors.Solve(s.solution)
	return s.solution
}

// solve moves y at s.rows to where |e|² is least, and updates e.
func (s *interpolator) solve(m *model, y, e []float64) {
	for i, excess := range s.excess(m, e) {
		y[s.rows[i]] -= excess
		m.move(e[s.rows[i]:], s.rows[i], -excess)
	}
}

// variance returns that of the interpolation at s.rows[i], over the variance of e. It follows factorise.
func (s *interpolator) variance(i int) float64 {
	s.solution = room.Resized(s.solution, len(s.rows))
	clear(s.solution)
	s.solution[i] = 1
	return s.factors.Forward(s.solution)
}
