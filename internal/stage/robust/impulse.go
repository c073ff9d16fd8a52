package robust

import "math"

// What an impulse is, for every stage that removes one.
const (
	// LongestRun is the most samples in a row that are impulses. More are a real change.
	LongestRun = 3
	// LongestBurst takes its place for samples that are erratic, as no real change is.
	LongestBurst = 2 * LongestRun
	// PlainMargin times the threshold is the score from which a run is plainly no wave. Below that, the flanks that
	// would show a sharp wave for what it is are hidden in the noise.
	PlainMargin = 2.5
)

// DeviationPerMedian is a normal distribution's deviation over the median of its sizes.
const DeviationPerMedian = 1.4826

// erraticPath is how far an erratic run travels, in its greatest size. One hump, out and back, travels 2.
const erraticPath = 2.5

// IsErratic tells a run that jumps about from a wave, a pulse or a ramp. It takes how far each sample is off its course.
func IsErratic(offsets []float64) bool {
	var path, greatest, last float64
	for _, offset := range offsets {
		path += math.Abs(offset - last)
		greatest, last = max(greatest, math.Abs(offset)), offset
	}
	return path+math.Abs(last) > erraticPath*greatest
}
