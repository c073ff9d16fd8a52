package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// selection is the arithmetic of forward selection: a Cholesky factorisation of the candidates' products, whose
// pivots are the chosen candidates.
type selection struct {
	candidates [][windowRows]float32
	rows       int
	// What the pivots leave of each candidate's power, and of its product with the target.
	power, product [maxCandidates]float64
	factor         [maxCandidates][maxTaps]float64
}

// start takes the target, and then the candidates.
func (s *selection) start(columns [][windowRows]float32, rows int) {
	s.candidates, s.rows = columns[1:], rows
	for k := range s.candidates {
		column := s.candidates[k][:rows]
		s.power[k] = (1 + leastRidge) * dot(column, column)
		s.product[k] = dot(column, columns[0][:rows])
	}
}

// best returns the candidate that would explain most, or −1 if none would explain anything.
func (s *selection) best() int {
	best, most := -1, 0.0
	for k := range s.candidates {
		if gain := s.product[k] * s.product[k] / s.power[k]; gain > most && s.power[k] > 0 {
			best, most = k, gain
		}
	}
	return best
}

// eliminate makes a candidate the next pivot, after so many.
func (s *selection) eliminate(chosen, pivots int) {
	pivot := math.Sqrt(s.power[chosen])
	explained := s.product[chosen] / pivot
	for k := range s.candidates {
		product := dot(s.candidates[k][:s.rows], s.candidates[chosen][:s.rows])
		f := (product - robust.Dot(s.factor[k][:pivots], s.factor[chosen][:pivots])) / pivot
		s.factor[k][pivots] = f
		s.power[k] -= f * f
		s.product[k] -= f * explained
	}
	s.power[chosen] = 0
}
