package twosided

import (
	"cmp"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

const (
	largestScore = 1e6 // of a spike in a constant reading, whose deviation is 0
	waveMargin   = 2   // an impulse is beyond the real waves at this many times their size
)

// judge gives back the suspects that are not surely impulses. Each one that it gives back disturbs the
// surroundings of its neighbours, so it goes on until none changes.
func (w *window) judge() {
	w.restoreWeak()
	if w.restoreTwins() {
		w.restoreWeak()
	}
	if len(w.listSuspects()) == 0 {
		return
	}
	waves := w.measureWaves()
	for w.restoreWaves(waves) {
		w.restoreWeak()
	}
}

// restore makes the suspects at from … to−1 good samples again.
func (w *window) restore(from, to int) {
	for t := from; t < to; t++ {
		w.model.move(w.e[t:], t, w.x[t]-w.y[t])
		w.y[t] = w.x[t]
		w.status[t] = good
		w.scores[t] = 0
	}
	w.interpolate(from-w.model.lags, to+w.model.lags)
}

// restoreWeak scores the suspects, and gives back those below the threshold. Among neighbours the weakest goes
// first, since holding it out blurs the others.
func (w *window) restoreWeak() {
	reach := max(w.model.lags, farRows) + robust.LongestRun
	suspects := w.listSuspects()
	for len(suspects) > 0 {
		n := 1
		for n < len(suspects) && suspects[n]-suspects[n-1] <= reach {
			n++
		}
		group := suspects[:n]
		suspects = suspects[n:]
		for _, t := range group {
			w.scores[t] = w.score(t)
		}
		for len(group) > 0 {
			row := slices.MinFunc(group, func(a, b int) int { return cmp.Compare(w.scores[a], w.scores[b]) })
			if w.scores[row] >= w.threshold {
				break
			}
			w.restore(row, row+1)
			group = slices.DeleteFunc(group, func(t int) bool { return t == row })
			for _, t := range group {
				if max(t-row, row-t) <= reach {
					w.scores[t] = w.score(t)
				}
			}
		}
	}
}

// score returns a suspect's size, in deviations of its interpolation.
func (w *window) score(t int) float64 {
	size := w.size(t)
	if size == 0 {
		return 0
	}
	from, to := w.run(t)
	background := w.background[t/backgroundRows]
	variance := max(w.errorVariance(from, to, nearRows), w.errorVariance(from, to, farRows), background*background)

	w.selectFree(t-w.model.lags, t+w.model.lags+1)
	w.solver.factorise(&w.model)
	deviation := math.Sqrt(variance * w.solver.variance(slices.Index(w.solver.rows, t)))
	return size / max(deviation, w.quantum/2, size/largestScore)
}

// run returns the consecutive suspects that row t is among.
func (w *window) run(t int) (from, to int) {
	from, to = t, t+1
	for from > 0 && w.status[from-1] == suspect {
		from--
	}
	for to < len(w.status) && w.status[to] == suspect {
		to++
	}
	return from, to
}

// errorVariance returns that of e over the rows from … to−1 and as many good samples as reach on each side.
// Only good samples count, since each free row has been chosen to cancel one error.
func (w *window) errorVariance(from, to, reach int) float64 {
	before, after := 0, 0
	for before < reach && from > 0 && w.status[from-1] != bridged {
		from--
		if w.status[from] == good {
			before++
		}
	}
	for after < reach && to < len(w.e) && w.status[to] != bridged {
		if w.status[to] == good {
			after++
		}
		to++
	}
	if before+after < nearRows {
		return math.Inf(1)
	}
	return robust.Dot(w.e[from:to], w.e[from:to]) / float64(before+after)
}

// A span is the rows from … to−1.
type span struct{ from, to int }

// listRuns returns the runs of suspects in order.
func (w *window) listRuns() []span {
	w.runs = w.runs[:0]
	for _, t := range w.listSuspects() {
		if last := len(w.runs) - 1; last >= 0 && w.runs[last].to == t {
			w.runs[last].to++
		} else {
			w.runs = append(w.runs, span{t, t + 1})
		}
	}
	return w.runs
}

// extremes returns the rows of a run's least and greatest size.
func (w *window) extremes(r span) (least, greatest int) {
	least, greatest = r.from, r.from
	for t := r.from; t < r.to; t++ {
		if w.size(t) < w.size(least) {
			least = t
		}
		if w.size(t) > w.size(greatest) {
			greatest = t
		}
	}
	return least, greatest
}

// restoreTwins gives back the runs that taper like a wave, and whose shape recurs. It tells whether there were any.
func (w *window) restoreTwins() bool {
	var peaks []int
	for _, r := range w.listRuns() {
		least, peak := w.extremes(r)
		if w.size(least) < 0.8*w.size(peak) && peak >= nearRows && peak+nearRows < len(w.x) {
			peaks = append(peaks, peak)
		}
	}
	var waves []int
	for _, a := range peaks {
		twins, shape := 0, w.shape(a)
		for _, b := range peaks {
			if other := w.shape(b); robust.AreTwins(shape[:], other[:]) {
				twins++
			}
		}
		if twins >= max(robust.Recurrences, len(peaks)/4) {
			waves = append(waves, a)
		}
	}
	for _, peak := range waves {
		w.restore(w.run(peak))
	}
	return len(waves) > 0
}

// shape returns the samples around a row, less their baseline.
func (w *window) shape(t int) (samples [2*robust.LongestRun - 1]float64) {
	for k := range samples {
		samples[k] = w.x[t+k-len(samples)/2] - (w.y[t-nearRows]+w.y[t+nearRows])/2
	}
	return samples
}

// restoreWaves shortens the runs that are too long, and those that are neither beyond the real waves nor plain.
// It gives back only the least sample, since the rest may be an impulse on a wave. It tells whether there were any.
func (w *window) restoreWaves(waves waveSizes) bool {
	restored, plain := false, robust.PlainMargin*w.threshold
	for _, r := range w.listRuns() {
		least, peak := w.extremes(r)
		length, greatest := r.to-r.from, w.size(peak)
		isBeyond := w.size(least) > waveMargin*waves.inner[min(length, robust.LongestRun)]
		isPlain := w.scores[least] > plain && 2*w.size(least) > greatest
		switch {
		case r.from == 0 || r.to == len(w.y):
			// With one side unseen, the start of any real wave looks plain.
			isBeyond = greatest > waveMargin*waves.edge
			isPlain = false
		case w.isStep(r):
			isBeyond, isPlain = false, false
		case length > 1 && !w.isErratic(r), w.isCorner(r):
			// It may be a wave that is too rare to recur in the window, or the foot of a steep edge.
			isBeyond = isBeyond && w.scores[peak] > plain
		}
		isBrief := length <= robust.LongestRun || isBeyond && w.isErratic(r)
		if !isBrief || !isBeyond && !isPlain {
			w.restore(least, least+1)
			restored = true
		}
	}
	return restored
}
