package twosided

import (
	"cmp"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// loneShare is the share of the errors around it that a sample explains if it is not part of a wave.
const loneShare = 0.6

// waveSizes says how large a window's recurring real waves would seem, if they were taken for impulses.
type waveSizes struct {
	inner [robust.LongestRun + 1]float64 // by the length of the run that is held out
	edge  float64                        // in the first or last row, where only one side is seen
}

func (w *window) measureWaves() (sizes waveSizes) {
	sizes.edge = math.Abs(w.e[recurring(w.listPeaks(w.e))])

	w.model.gradients(w.gradients, w.e)
	peaks := slices.DeleteFunc(w.listPeaks(w.gradients), w.isLone)
	if len(peaks) == 0 {
		return sizes
	}
	peak := recurring(peaks)
	for length := 1; length <= robust.LongestRun; length++ {
		sizes.inner[length] = sizes.inner[length-1]
		for from := max(peak-length, 0); from <= peak+1 && from+length <= len(w.y); from++ {
			w.solver.rows = w.solver.rows[:0]
			for t := from; t < from+length; t++ {
				w.solver.rows = append(w.solver.rows, t)
			}
			for _, excess := range w.solver.excess(&w.model, w.e) {
				sizes.inner[length] = max(sizes.inner[length], math.Abs(excess))
			}
		}
	}
	return sizes
}

// isLone tells a small impulse that was let pass from a wave. It would otherwise excuse larger ones.
func (w *window) isLone(t int) bool { return w.gain(t) > loneShare*w.energyAround(t) }

// listPeaks returns the row where v is largest in each stretch of backgroundRows, the largest first.
// The list lasts until the next call.
func (w *window) listPeaks(v []float64) []int {
	w.peaks = w.peaks[:0]
	for from := 0; from < len(v); from += backgroundRows {
		peak, greatest := from, 0.0
		for t := from; t < min(from+backgroundRows, len(v)); t++ {
			if size := math.Abs(v[t]); size > greatest {
				peak, greatest = t, size
			}
		}
		w.peaks = append(w.peaks, peak)
	}
	slices.SortFunc(w.peaks, func(a, b int) int { return cmp.Compare(math.Abs(v[b]), math.Abs(v[a])) })
	return w.peaks
}

// recurring returns the peak whose size recurs.
func recurring(peaks []int) int { return peaks[robust.RecurringRank(len(peaks))] }
