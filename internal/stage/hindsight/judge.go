// Package hindsight gives back the samples that clean's filters took for impulses, unless the next rows bear that out.
//
// A filter sees only the past, to which the start of a step, an onset or a sharp wave looks just like an impulse.
// They differ in what follows: after an impulse the signal comes back, and is as it was. Let u₀ be how far the sample
// is from its replacement, and u₁ … u₈ how far the next samples are from the same value. A run of n samples ends at
// the first
//
//	|uₙ| < size/3,  where size = max(|u₀| … |uₙ₋₁|)
//
// One sample alone is then an impulse. Several could be a wave, so they must be brief, and plain: their score, or
// their size in deviations of the samples after them, is over 2.5 times the threshold.
//
// After a lull the filter is outside what it has seen, and takes any sample for an impulse. That shows in following
// samples that stray and move by much of the span that the channel has lately had. Its score then counts for
// nothing, and even one sample alone must be plain beside them, or dwarf them all.
//
// The stage only ever puts an input back, so the filters' bound holds with it: every output lies within the range of
// the channel's samples.
package hindsight

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage/robust"
)

// Rows is how many following rows a verdict waits for: the longest burst, and two to show that it has ended.
const Rows = robust.LongestBurst + 2

const (
	// backShare is the share of a run's size within which a sample has come back. It leaves room for the signal's own
	// movement, as when an impulse strikes a heartbeat.
	backShare = 1.0 / 3
	// A signal has woken up if all samples but one stray by strayShare of its span, and most move by moveShare of it.
	// A crowd of impulses has samples between them that do not stray, and a wave within the span moves less.
	strayShare, moveShare = 1.0 / 8, 1.0 / 3
	// A sample that is aloneRatio times as far off as all that follow is no part of their noise.
	aloneRatio = 5
)

// A suspect is a sample that a filter has replaced.
type suspect struct {
	// offsets say how far it, and the samples that follow, are from the replacement.
	offsets []float64
	// score is the filter's, and threshold the least that an impulse has.
	score, threshold float64
	// usualSpan is how far the output has lately ranged.
	usualSpan float64
}

// impulses returns how many samples in a row are impulses, or 0 if the first is not one.
func (s *suspect) impulses() int {
	if len(s.offsets) == 1 {
		// Nothing follows, so nothing speaks against the filter.
		return 1
	}
	n, size := s.run()
	if n == 0 || n > robust.LongestRun && !robust.IsErratic(s.offsets[:n]) {
		return 0
	}
	after, plain := s.offsets[n:], robust.PlainMargin*s.threshold
	isPlain, isImpulse := size > plain*deviation(after), false
	switch {
	case !s.hasWoken(after):
		isImpulse = n == 1 || isPlain || s.score > plain
	case n == 1:
		isImpulse = isPlain || size > plain*roughness(after) || size > aloneRatio*sortedSizes(after)[len(after)-1]
	default:
		// After a longer run there are too few samples to go by.
		isImpulse = isPlain && n <= robust.LongestRun
	}
	if !isImpulse {
		return 0
	}
	return n
}

// hasWoken reports whether the samples after a run are beyond what the channel has lately done. Two are too few to tell.
func (s *suspect) hasWoken(after []float64) bool {
	if len(after) < 3 {
		return false
	}
	strays, moves := sortedSizes(after), sortedSizes(differences(make([]float64, 0, Rows), after))
	return strays[1] > strayShare*s.usualSpan && moves[(len(after)-1)/3] > moveShare*s.usualSpan
}

// run returns how many samples pass before the signal comes back, or 0 if it does not, and their greatest offset.
func (s *suspect) run() (n int, size float64) {
	for n = 1; n < len(s.offsets) && n <= robust.LongestBurst; n++ {
		size = max(size, math.Abs(s.offsets[n-1]))
		if math.Abs(s.offsets[n]) < backShare*size || n == 1 && pointsBack(s.offsets) {
			return n, size
		}
	}
	return 0, size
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

// sortedSizes returns those of up to Rows values, the least first. Any places that are left over come last.
func sortedSizes(values []float64) (sizes [Rows]float64) {
	for i, v := range values {
		sizes[i] = math.Abs(v)
	}
	slices.Sort(sizes[:len(values)])
	return sizes
}

// deviation returns that of some values about 0, from their median size.
func deviation(values []float64) float64 {
	sizes := sortedSizes(values)
	return robust.DeviationPerMedian * robust.Median(sizes[:len(values)])
}

// roughness returns the deviation of the white noise that would bend as much as some samples do.
func roughness(samples []float64) float64 {
	bends := differences(make([]float64, 0, Rows), differences(make([]float64, 0, Rows), samples))
	return deviation(bends) / math.Sqrt(6)
}

// differences appends the change from each value to the next.
func differences(to, values []float64) []float64 {
	for i := range len(values) - 1 {
		to = append(to, values[i+1]-values[i])
	}
	return to
}
