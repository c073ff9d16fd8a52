package baseline

import "math"

// ErrorDB returns the mean squared difference between got and want in dB, over the samples where
// want is finite. A NaN in got makes it NaN, so that a filter cannot score by not answering.
func ErrorDB(got, want []float64) float64 {
	var sum, n float64
	for t, v := range want {
		if finite(v) {
			sum += (got[t] - v) * (got[t] - v)
			n++
		}
	}
	return 10 * math.Log10(sum/n)
}
