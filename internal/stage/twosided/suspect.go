package twosided

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

const (
	backgroundRows = 128 // rows that share one background deviation
	nearRows       = 4   // rows on each side that are a sample's near surroundings
	farRows        = 16  // and its far ones
	leastShare     = 0.2 // of the errors around it, that a suspect must explain
)

// findImpulses holds out what may be an impulse, and then gives back what is not.
func (w *window) findImpulses() {
	if !w.isJudged() {
		return
	}
	w.measureBackground()
	w.addSuspects()
	w.judge()
}

func (w *window) isJudged() bool { return !math.IsInf(w.threshold, 1) && w.present >= fewestToJudge }

// measureBackground estimates the deviation of e from the median size of some of its values.
func (w *window) measureBackground() {
	const probes = 15
	n := len(w.e)
	w.background = w.background[:0]
	for from := 0; from < n; from += backgroundRows {
		span := min(backgroundRows, n)
		stretch := w.e[min(from, n-span):][:span]
		var sizes [probes]float64
		for i := range sizes {
			sizes[i] = math.Abs(stretch[(2*i+1)*span/(2*probes)])
		}
		// Rounding to float32 is noise too, and the filter's own rounding must not count as an error.
		rounding := math.Abs(w.y[from]) * 0x1p-24 * math.Sqrt(w.model.diagonal)
		w.background = append(w.background, max(robust.DeviationPerMedian*robust.Median(sizes[:]), rounding))
	}
}

// addSuspects goes through the window, and holds out each run that explains much of the errors around it.
func (w *window) addSuspects() {
	n, p := len(w.y), w.model.lags
	w.model.gradients(w.gradients, w.e)
	stale := 0 // the gradients before this row are out of date
	for t := 0; t < n; t++ {
		if t < stale {
			w.gradients[t] = w.model.gradient(w.e, t)
		} else {
			t = w.skipQuiet(t)
		}
		if w.status[t] != good || w.gain(t) <= w.leastGain(t) {
			continue
		}
		peak := t
		for next := t + 1; next <= peak+max(p, nearRows) && next < n; next++ {
			if next < stale {
				w.gradients[next] = w.model.gradient(w.e, next)
			}
			if w.status[next] == good && w.gain(next) > w.gain(peak) {
				peak = next
			}
		}
		from, to := w.bestRun(peak)
		if from == to {
			t = peak + robust.LongestRun
			continue
		}
		for row := from; row < to; row++ {
			w.status[row] = suspect
		}
		w.interpolate(from-p, to+p)
		stale = max(stale, w.solver.rows[len(w.solver.rows)-1]+p+1)
		t-- // a smaller impulse may be here still
	}
}

// gain returns how much |e|² would fall if row t alone were free.
func (w *window) gain(t int) float64 {
	return w.gradients[t] * w.gradients[t] / w.model.precision(t, t)
}

// leastGain returns the gain that makes a sample worth a look. It is less than the threshold asks, because
// one sample of a run, or one beside a gap, shows only part of its size.
func (w *window) leastGain(t int) float64 {
	least := 0.7 * w.threshold * w.background[t/backgroundRows]
	return least * least
}

// skipQuiet returns the first row from t that may be worth a look, or the last that has the same background.
func (w *window) skipQuiet(t int) int {
	if !w.model.isInner(t) {
		return t
	}
	limit := w.leastGain(t) * w.model.diagonal
	last := min(t-t%backgroundRows+backgroundRows-1, len(w.y)-w.model.lags)
	for t < last && w.gradients[t]*w.gradients[t] <= limit {
		t++
	}
	return t
}

// bestRun returns the run at or beside the peak that explains most for its length, or none if that is too little.
func (w *window) bestRun(peak int) (from, to int) {
	energy := w.energyAround(peak)
	if w.gain(peak) < leastShare/robust.LongestRun*energy {
		return 0, 0
	}
	cost := max(w.leastGain(peak), energy/50) // of each sample in the run
	best := leastShare*energy - cost
	for first := max(peak-robust.LongestRun, 0); first <= peak+1; first++ {
		w.solver.rows = w.solver.rows[:0]
		for t := first; t < first+robust.LongestRun && t < len(w.y) && w.status[t] == good; t++ {
			w.solver.rows = append(w.solver.rows, t)
		}
		if len(w.solver.rows) == 0 {
			continue
		}
		w.solver.splitGain(&w.model, w.e)
		net := 0.0
		for k, part := range w.solver.solution {
			net += part*part - cost
			if net > max(best, 0) && !w.isCrowded(first, first+k+1) {
				best = net
				from, to = first, first+k+1
			}
		}
	}
	return from, to
}

// energyAround returns Σ e² over the errors that row t enters, and a few before them.
func (w *window) energyAround(t int) float64 {
	around := w.e[max(t-nearRows, 0):min(t+max(w.model.lags, nearRows)+1, len(w.e))]
	return robust.Dot(around, around)
}

// isCrowded tells whether suspects at from … to−1 would leave too few good samples around them to judge them by.
// Holding out all of a burst, only to give it back, would also take ten times as long.
func (w *window) isCrowded(from, to int) bool {
	held, kept := to-from, from-to
	for _, s := range w.status[max(from-2*nearRows, 0):min(to+2*nearRows, len(w.status))] {
		switch s {
		case suspect:
			held++
		case good:
			kept++
		}
	}
	return held > 2*kept
}
