package neighbours

import (
	"math"
	"slices"
)

// A channel is spiky while it has over spikyCount lone impulses in about spikyRows.
const (
	spikyCount = 3
	spikyRows  = 1024
)

// takesPlain reports whether a sample that plain clean replaced, and that began no stretch, is to stay replaced.
//
// That is so where the neighbours know too little to judge. It is also so on a spiky channel unless most of them are
// surprised too, because among dense impulses some neighbour always is.
func (r *Repairer) takesPlain(c int) bool {
	ch, m := &r.channels[c], &r.channels[c].Model
	v, median := &r.views[c], r.medianPeak(m)
	if median < chancePeak && v.before < chancePeak && !r.history.isDamaged(c, r.rows-1) {
		ch.Spikes++
	}
	spiky := ch.Spikes > spikyCount && median < max(chancePeak, v.surprise/sharedFactor)
	return m.isolated() || spiky || m.weak() && r.standsOut(c)
}

// despike stands in for plain clean over the calibration rows, which it has not seen yet. It returns a copy of them
// in which each lone spike is the mean of the samples beside it.
func (r *Repairer) despike(window []float32) []float32 {
	n, out := len(r.channels), slices.Clone(window)
	change := func(i int) float64 { return float64(window[i]) - float64(window[i-n]) }
	var sizes []float64
	for c := range r.channels {
		sizes = sizes[:0]
		for i := c + n; i < len(window); i += n {
			if !missing(window[i]) && !missing(window[i-n]) {
				sizes = append(sizes, math.Abs(change(i)))
			}
		}
		if len(sizes) < leastRows {
			continue
		}
		slices.Sort(sizes)
		// Two thirds of Gaussian changes are within one deviation.
		far := r.channels[c].Threshold * sizes[2*len(sizes)/3]
		for i := c + 2*n; i+2*n < len(window) && far > 0; i += n {
			height := min(math.Abs(change(i)), math.Abs(change(i+n)))
			// A sharp wave has slopes beside its peak.
			slope := max(math.Abs(change(i-n)), math.Abs(change(i+2*n)))
			if change(i)*change(i+n) < 0 && height > max(far, 3*slope) {
				out[i] = window[i-n]/2 + window[i+n]/2
			}
		}
	}
	return out
}
