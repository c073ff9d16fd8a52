package neighbours

import "math"

// selection is the arithmetic of forward selection: a Cholesky factorisation of the candidates' correlations,
// whose pivots are the chosen candidates.
type selection struct {
	// There are count candidates, compared over so many rows.
	count int
	rows  float64
	// withTarget and withChosen are each candidate's correlations with the target and with the n-th one chosen.
	withTarget [candidateTaps]float64
	withChosen [maxTaps][candidateTaps]float64
	chosen     [maxTaps]int
	leftOut    [candidateTaps]bool

	// What the pivots leave: of the target's power, of each candidate's, and of its product with the target.
	left           float64
	power, product [candidateTaps]float64
	factor         [candidateTaps][maxTaps]float64
	pivots         int
}

// restart takes as pivots the chosen candidates that are not left out.
func (s *selection) restart(chosen []int) {
	s.left, s.product, s.pivots = 1, s.withTarget, 0
	for k := range s.count {
		s.power[k] = 1 + spatialRidge
	}
	for n, k := range chosen {
		if !s.leftOut[k] {
			s.eliminate(k, n)
		}
	}
}

// best returns the candidate that would explain most, or −1 if none would explain more than noise does.
func (s *selection) best() int {
	best, most := -1, leastGain*max(s.left, spatialRidge)/s.rows
	for k := range s.count {
		if gain := s.product[k] * s.product[k] / s.power[k]; gain > most && !s.leftOut[k] {
			best, most = k, gain
		}
	}
	return best
}

// eliminate makes a pivot of the candidate that was chosen n-th.
func (s *selection) eliminate(candidate, n int) {
	pivot := math.Sqrt(s.power[candidate])
	explained := s.product[candidate] / pivot
	s.left -= explained * explained
	for k := range s.count {
		f := (s.withChosen[n][k] - dot(s.factor[k][:s.pivots], s.factor[candidate][:s.pivots])) / pivot
		s.factor[k][s.pivots] = f
		s.power[k] -= f * f
		s.product[k] -= f * explained
	}
	s.pivots++
	// A pivot cannot gain again.
	s.power[candidate] = math.Inf(1)
}
