package baseline

import (
	"math"
	"slices"
)

// Hampel replaces each sample that is missing, or far from the median of the window centred on it,
// with that median. Unlike the bank, it looks ahead.
type Hampel struct {
	HalfWidth int     // samples on each side; 3 is usual
	Threshold float64 // in standard deviations, estimated from the median absolute deviation; 3 is usual
}

// Clean returns the repaired signal. A sample whose whole window is missing stays missing.
func (h Hampel) Clean(signal []float64) []float64 {
	const deviationsPerMAD = 1.4826
	out := slices.Clone(signal)
	var window []float64
	for t, v := range signal {
		window = appendFinite(window[:0], signal[max(t-h.HalfWidth, 0):min(t+h.HalfWidth+1, len(signal))])
		if len(window) == 0 {
			continue
		}
		centre := median(window)
		for i := range window {
			window[i] = math.Abs(window[i] - centre)
		}
		if !finite(v) || math.Abs(v-centre) > h.Threshold*deviationsPerMAD*median(window) {
			out[t] = centre
		}
	}
	return out
}

// median sorts values in place.
func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
