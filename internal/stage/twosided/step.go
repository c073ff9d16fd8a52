package twosided

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// isCorner tells whether either end of a run is level with the two samples beside it, to within half its size.
func (w *window) isCorner(r span) bool {
	isLevel := func(end int, beside []float64) bool {
		return !slices.ContainsFunc(beside, func(v float64) bool { return 2*math.Abs(w.x[end]-v) >= w.size(end) })
	}
	return isLevel(r.from, w.y[max(r.from-2, 0):r.from]) || isLevel(r.to-1, w.y[r.to:min(r.to+2, len(w.y))])
}

// isStep tells whether a change of level at or beside a run would leave smaller errors than holding the run out does.
// In a smooth signal, the first or last sample at a level looks much like an impulse.
func (w *window) isStep(r span) bool {
	held := w.e[r.from:min(r.to+w.model.lags, len(w.y))]
	w.restored = append(w.restored[:0], held...)
	for row := r.from; row < r.to; row++ {
		w.model.move(w.restored[row-r.from:], row, w.x[row]-w.y[row])
	}
	gainOfRun := robust.Dot(w.restored, w.restored) - robust.Dot(held, held)

	for first := r.from; first <= r.to; first++ {
		if w.stepGain(first, w.restored[first-r.from:]) > gainOfRun {
			return true
		}
	}
	return false
}

// stepGain returns how much |e|² would fall if the level were free to change at a row. e has the errors from there on.
func (w *window) stepGain(first int, e []float64) float64 {
	var room [2 * modelLags]float64
	response := room[:min(len(e), w.model.lags)]
	for k := range response {
		w.model.move(room[k:], first+k, 1)
	}
	along := robust.Dot(response, e)
	return along * along / robust.Dot(response, response)
}
