package hum

// A highPass is two first-order sections with their corner at the mains frequency. It takes out offset, drift
// and the strong slow part of a signal, which would leak into a short frame's sums. It also skips impulses.
type highPass struct {
	input, first, second float64 // the latest values before, between and after the sections
	variance             float64 // of the output, running
	samples              int     // how many that has seen, up to varianceMemory
	skipped              int     // samples in a row
}

const (
	varianceMemory = 64 // samples
	fewestToJudge  = 4  // samples in the variance, before any is called an impulse
	impulseLimit   = 4  // deviations of the output
	longestImpulse = 2  // samples
)

// step returns the next output, unless the input is the first or an impulse.
func (f *highPass) step(input, pole float64) (output float64, ok bool) {
	if f.samples == 0 {
		f.input = input
		f.samples = 1
		return 0, false
	}
	// The offset keeps a flat channel's values from decaying into subnormal numbers, which are slow.
	first := pole*f.first + (input - f.input) + 1e-100
	second := pole*f.second + (first - f.first)
	square := second * second
	limit := impulseLimit * impulseLimit * f.variance
	if square > limit && f.skipped < longestImpulse && f.samples > fewestToJudge {
		// The variance must rise even so, or the peaks of a new hum would be skipped for ever.
		f.variance += limit / (2 * varianceMemory)
		f.skipped++
		return 0, false
	}
	rate := 1.0 / varianceMemory
	if f.samples < varianceMemory {
		rate = 1 / float64(f.samples)
		f.samples++
	}
	f.variance += (square - f.variance) * rate
	f.input, f.first, f.second = input, first, second
	f.skipped = 0
	return second, true
}
