package neighbours

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// keepShared clears the innovations except where the swing and the neighbours' estimate of it both change sharply.
// Those that are left belong to waves, and not to impulses. The other two series start residualOrder rows earlier.
func keepShared(innovations, swings, residuals []float64) {
	const sharp = 5
	changes := func(k int) (own, estimate float64) {
		k += residualOrder
		own = swings[k] - swings[k-1]
		return math.Abs(own), math.Abs(own - (residuals[k] - residuals[k-1]))
	}
	var ownSum, estimateSum float64
	for k := range innovations {
		own, estimate := changes(k)
		ownSum, estimateSum = ownSum+own, estimateSum+estimate
	}
	rows := float64(len(innovations))
	for k := range innovations {
		if own, estimate := changes(k); own*rows < sharp*ownSum || estimate*rows < sharp*estimateSum {
			innovations[k] = 0
		}
	}
}

// learnWave takes a new model's innovations over a window, or an older one's over a block.
func (m *model) learnWave(innovations []float64, s *scratch) {
	const share, step = 0.3, 0.1
	peaks := s.take(len(innovations)/blockRows + 1)[:0]
	for block := range slices.Chunk(innovations, blockRows) {
		peaks = append(peaks, max(floats.Max(block), -floats.Min(block)))
	}
	switch {
	case m.Wave == 0:
		slices.Sort(peaks)
		m.Wave = max(peaks[int((1-share)*float64(len(peaks)-1))], m.Innovation)
	case peaks[0] > m.Wave:
		m.Wave *= 1 + step*(1-share)
	default:
		m.Wave = max(m.Wave*(1-step*share), m.Innovation)
	}
}
