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

// A reading is what a high-pass makes of an input: the value before, between and after its sections.
type reading struct {
	input, first, second float64
	isImpulse            bool
}

// read changes nothing.
func (f *highPass) read(input, pole float64) reading {
	// The offset keeps a flat channel's values from decaying into subnormal numbers, which are slow.
	first := pole*f.first + (input - f.input) + 1e-100
	second := pole*f.second + (first - f.first)
	return reading{input, first, second, second*second > impulseLimit*impulseLimit*f.variance && f.samples > fewestToJudge}
}

// accept moves on by a reading, unless that is an impulse. It reports whether the reading's output is to be used.
func (f *highPass) accept(r reading) bool {
	if f.samples == 0 {
		f.input, f.samples = r.input, 1
		return false
	}
	if r.isImpulse && f.skipped < longestImpulse {
		// The variance must rise even so, or the peaks of a new hum would be skipped for ever.
		f.variance *= 1 + impulseLimit*impulseLimit/(2.0*varianceMemory)
		f.skipped++
		return false
	}
	rate := 1.0 / varianceMemory
	if f.samples < varianceMemory {
		rate = 1 / float64(f.samples)
		f.samples++
	}
	f.variance += (r.second*r.second - f.variance) * rate
	f.input, f.first, f.second, f.skipped = r.input, r.first, r.second, 0
	return true
}
