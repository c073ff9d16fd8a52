// Package hindsight gives back the samples that clean's filters took for impulses, unless the next rows bear that out.
//
// A filter sees only the past, to which the start of a step, an onset or a sharp wave looks just like an impulse.
// They differ in what follows: after an impulse the signal comes back. Let u₀ be how far the sample is from its
// replacement, and u₁ … u₈ how far the next samples are from the same value. A run of n samples ends at the first
//
//	|uₙ| < max(|u₀| … |uₙ₋₁|) / 3
//
// One sample alone is then an impulse. A longer run could be a wave, so it must also be plain and brief: over 2.5
// times the threshold, and no more than 3 samples, or 6 if it is erratic.
//
// The stage only ever puts an input back, so the filters' bound holds with it: every output lies within the range of
// the channel's samples so far.
package hindsight

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// Rows is how many following rows a verdict waits for: the longest burst, and two to show that it has ended.
const Rows = robust.LongestBurst + 2

// backShare is the share of a run's size within which a sample has come back. It leaves room for the signal's own
// movement, as when an impulse strikes a heartbeat.
const backShare = 1.0 / 3

// impulseLength returns how many samples in a row are impulses, or 0 if the first is not one. It takes how far that
// sample and those that follow are from its replacement, its score, and the least score of an impulse.
func impulseLength(offsets []float64, score, threshold float64) int {
	if len(offsets) == 1 {
		// Nothing follows, so nothing speaks against the filter.
		return 1
	}
	if pointsBack(offsets) {
		return 1
	}
	size := 0.0
	for n := 1; n < len(offsets) && n <= robust.LongestBurst; n++ {
		size = max(size, math.Abs(offsets[n-1]))
		run, after := offsets[:n], offsets[n:]
		if math.Abs(after[0]) >= backShare*size {
			continue
		}
		isBrief := n <= robust.LongestRun || robust.IsErratic(run)
		isPlain := max(score, size/deviation(after)) > robust.PlainMargin*threshold
		if n == 1 || isBrief && isPlain {
			return n
		}
		break
	}
	return 0
}

// pointsBack reports whether the line through the next two samples leads back to the replacement. So it does after
// an impulse on a steep slope. On a ramp it leads to the sample, or the samples only move farther off.
func pointsBack(offsets []float64) bool {
	if len(offsets) < 3 {
		return false
	}
	size := math.Abs(offsets[0])
	return math.Abs(offsets[1]) < size && math.Abs(2*offsets[1]-offsets[2]) < backShare*size
}

// deviation returns that of the samples after a run. The filter's own may be far greater, where waves have made it wary.
func deviation(after []float64) float64 {
	var sizes [Rows]float64
	for i, offset := range after {
		sizes[i] = math.Abs(offset)
	}
	return robust.DeviationPerMedian * robust.Median(sizes[:len(after)])
}
