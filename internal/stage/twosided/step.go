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
	end := min(r.to+w.model.lags, len(w.y))
	held := w.e[r.from:end]

	w.restored = append(w.restored[:0], held...)
	for row := r.from; row < r.to; row++ {
		for t := row; t < min(row+w.model.lags+1, end); t++ {
			w.restored[t-r.from] += w.model.tap(t, row) * (w.x[row] - w.y[row])
		}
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
	var along, length float64
	for k := range min(len(e), w.model.lags) {
		response := 0.0
		for row := first; row <= first+k; row++ {
			response += w.model.tap(first+k, row)
		}
		along += response * e[k]
		length += response * response
	}
	return along * along / length
}
