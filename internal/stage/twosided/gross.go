package twosided

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// rangeRank is how many pairs of samples reach an end of a window's range. Fewer may be impulses side by side.
const rangeRank = 8

// addGross holds out the samples that are farther from the median of their surroundings than the window's range
// is wide. In a crowd of these, none would explain enough of the errors to be held out alone.
func (w *window) addGross() {
	w.width = w.rangeWidth()
	var around [2*farRows + 1]float64
	if len(w.y) < len(around) {
		return
	}
	for t := 1; t < len(w.y); t++ {
		if math.Abs(w.y[t]-w.y[t-1]) <= w.width {
			continue
		}
		copy(around[:], w.y[min(max(t-farRows, 0), len(w.y)-len(around)):])
		middle := robust.Median(around[:])
		isFar := func(row int) bool { return row < len(w.y) && math.Abs(w.y[row]-middle) > w.width }
		end := t
		for isFar(end) {
			end++
		}
		if end-t <= robust.LongestBurst && !isFar(t-1) {
			for row := t; row < end; row++ {
				if w.status[row] == good {
					w.status[row] = suspect
				}
			}
		}
		t = max(t, end-1)
	}
}

// rangeWidth returns that of the range that two samples in a row have reached rangeRank times.
func (w *window) rangeWidth() float64 {
	var highest, lowest [rangeRank]float64
	for i := range rangeRank {
		highest[i], lowest[i] = math.Inf(-1), math.Inf(-1)
	}
	keep := func(greatest []float64, v float64) {
		if v > greatest[0] {
			greatest[0] = v
			slices.Sort(greatest)
		}
	}
	for t := 1; t < len(w.x); t++ {
		if !w.isFree(t) && !w.isFree(t-1) {
			keep(highest[:], min(w.x[t], w.x[t-1]))
			keep(lowest[:], min(-w.x[t], -w.x[t-1]))
		}
	}
	return math.Abs(highest[0] + lowest[0])
}

// isErratic tells whether a run is short enough for a burst, and jumps about.
func (w *window) isErratic(r span) bool {
	var offsets [robust.LongestBurst]float64
	if r.to-r.from > len(offsets) {
		return false
	}
	for t := r.from; t < r.to; t++ {
		offsets[t-r.from] = w.x[t] - w.y[t]
	}
	return robust.IsErratic(offsets[:r.to-r.from])
}
