package twosided

import "math"

// An interpolator holds the Cholesky factor L of Q, restricted to some rows. Like Q, it is banded.
type interpolator struct {
	rows     []int
	width    int       // entries of L left of the diagonal
	factor   []float64 // width+1 values for each row, ending on the diagonal
	solution []float64
}

// lower returns row i of L from its first entry in the band to the diagonal, and that entry's column.
func (s *interpolator) lower(i int) (entries []float64, first int) {
	first = max(i-s.width, 0)
	end := (i + 1) * (s.width + 1)
	return s.factor[end-(i-first)-1 : end], first
}

// factorise computes L for s.rows.
func (s *interpolator) factorise(m *model) {
	s.width = min(m.lags, len(s.rows)-1)
	s.factor = zeroed(s.factor, len(s.rows)*(s.width+1))
	for i, row := range s.rows {
		entries, first := s.lower(i)
		for j := first; j < i; j++ {
			if row-s.rows[j] > m.lags {
				continue
			}
			above, start := s.lower(j)
			known := dot(entries[:j-first], above[first-start:])
			entries[j-first] = (m.precision(s.rows[j], row) - known) / above[j-start]
		}
		diagonal := m.precision(row, row)
		pivot := diagonal - dot(entries[:i-first], entries)
		// Rounding must not leave a pivot at or below 0.
		entries[i-first] = math.Sqrt(max(pivot, 1e-12*diagonal))
	}
}

// forward solves L x = s.solution in place, and returns |x|².
func (s *interpolator) forward() float64 {
	x := s.solution
	for i := range x {
		entries, first := s.lower(i)
		x[i] = (x[i] - dot(entries[:i-first], x[first:])) / entries[i-first]
	}
	return dot(x, x)
}

// splitGain finds how much |e|² would fall if y were free at s.rows.
// The gain of the first k rows is the sum of the first k squares in s.solution.
func (s *interpolator) splitGain(m *model, e []float64) {
	s.factorise(m)
	s.solution = s.solution[:0]
	for _, row := range s.rows {
		s.solution = append(s.solution, m.gradient(e, row))
	}
	s.forward()
}

// excess returns how far y stands above its interpolation at s.rows. The values last until the next call.
func (s *interpolator) excess(m *model, e []float64) []float64 {
	s.splitGain(m, e)
	x := s.solution
	for i := len(x) - 1; i >= 0; i-- {
		entries, first := s.lower(i)
		x[i] /= entries[i-first]
		for j := first; j < i; j++ {
			x[j] -= entries[j-first] * x[i]
		}
	}
	return x
}

// solve moves y at s.rows to where |e|² is least, and updates e.
func (s *interpolator) solve(m *model, y, e []float64) {
	for i, excess := range s.excess(m, e) {
		y[s.rows[i]] -= excess
		m.move(e, s.rows[i], -excess)
	}
}

// variance returns that of the interpolation at s.rows[i], over the variance of e. It follows factorise.
func (s *interpolator) variance(i int) float64 {
	s.solution = zeroed(s.solution, len(s.rows))
	s.solution[i] = 1
	return s.forward()
}
