package synth

import "math"

// Array returns n samples, rate a second, from each of a row of electrodes, in microvolts. There is an EEG source
// under every third electrode, which reaches about four to each side. Each electrode adds an offset and 1.5 µV of noise.
func Array(channels, n int, rate float64, seed uint64) [][]float64 {
	const spacing, reach = 3, 4.0
	rng := newRand(seed, arrayStream)
	signals := make([][]float64, channels)
	for c := range signals {
		signals[c] = make([]float64, n)
		offset := 50 * rng.NormFloat64()
		for t := range signals[c] {
			signals[c][t] = offset + 1.5*rng.NormFloat64()
		}
	}
	for place := 0; place < channels+spacing; place += spacing {
		source := EEG(n, rate, rng.Uint64())
		for c := max(place-3*int(reach), 0); c < min(place+3*int(reach), channels); c++ {
			distance := float64(c-place) / reach
			gain := math.Exp(-distance * distance)
			for t, v := range source {
				signals[c][t] += gain * v
			}
		}
	}
	return signals
}

// Pop adds to a signal a jump of the given height, which dies away by a factor of e every decay samples.
// It is cut off after six times that.
func Pop(signal []float64, at int, height, decay float64) {
	for t := at; t < min(at+int(6*decay), len(signal)); t++ {
		signal[t] += height * math.Exp(-float64(t-at)/decay)
	}
}

// Hiss adds white noise of the given deviation to a signal.
func Hiss(signal []float64, deviation float64, seed uint64) {
	rng := newRand(seed, hissStream)
	for t := range signal {
		signal[t] += deviation * rng.NormFloat64()
	}
}

// Hold sets every sample of a signal to one value, which may be NaN.
func Hold(signal []float64, value float64) {
	for t := range signal {
		signal[t] = value
	}
}

// Clip limits a signal to at most the given value.
func Clip(signal []float64, limit float64) {
	for t, v := range signal {
		signal[t] = min(v, limit)
	}
}
