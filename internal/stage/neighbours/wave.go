package neighbours

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

const (
	// onsetRows are compared to tell whether an episode starts like an earlier one. They end with the last row in sight.
	onsetRows = 3 * briefRows
	// leadRows of a wave come before its episode opened, so that an onset may match it some rows early.
	leadRows = onsetRows + briefRows
	// stepRows show whether a jump keeps its height.
	stepRows = 5 * briefRows
	// sagShare is the most of its height that a step loses within a wave's rows. A pop that fades over 200 rows loses more.
	sagShare = 1.0 / 8
)

// wave is a channel's residuals around the opening of an episode.
type wave [leadRows + stepRows]float64

// isSteep reports whether one row makes over half of the wave's height.
func (w *wave) isSteep() bool {
	steepest := 0.0
	for k := 1; k < len(w); k++ {
		// Rows that the episode did not reach are 0.
		if w[k] != 0 {
			steepest = max(steepest, math.Abs(w[k]-w[k-1]))
		}
	}
	return 2*steepest > floats.Norm(w[:], math.Inf(1))
}

// isStep reports whether the wave rises steeply, and is as high at its end as just after that, to within sagShare.
func (w *wave) isStep() bool {
	first, last := floats.Sum(w[leadRows+abrupt:][:briefRows]), floats.Sum(w[len(w)-briefRows:])
	return math.Abs(last-first) < sagShare*math.Abs(first) && w.isSteep()
}

// holds reports whether an onset has a twin, of any size or sign, near the wave's own onset.
func (w *wave) holds(onset []float64) bool {
	var twin [onsetRows]float64
	for from := range leadRows {
		piece := w[from:][:onsetRows]
		gain := robust.Dot(onset, piece) / robust.Dot(piece, piece)
		for k, residual := range piece {
			twin[k] = gain * residual
		}
		if robust.AreTwins(onset, twin[:]) {
			return true
		}
	}
	return false
}

// waves are a channel's latest waves and steps, newest first. There is room for two kinds to recur.
type waves [2 * (robust.Recurrences - 1)]wave

// recurs reports whether the onset with which some residuals end has now been seen often enough to be signal.
func (w *waves) recurs(residuals []float64) bool {
	onset, seen := residuals[len(residuals)-onsetRows:], 1
	for k := range w {
		if w[k].holds(onset) {
			seen++
		}
	}
	return seen >= robust.Recurrences
}
