package synth

import (
	"math"
	"math/rand/v2"
)

// EEG returns n samples, rate a second, of an EEG-like signal in microvolts: a background whose power
// falls as 1/f, theta, alpha and beta rhythms that wax and wane, and 0.5 µV of sensor noise.
// The seed picks the rhythms' strengths and exact frequencies.
func EEG(n int, rate float64, seed uint64) []float64 {
	rng := newRand(seed, eegStream)
	signal := make([]float64, n)
	// Equal power in every octave is a 1/f spectrum.
	for hz := 0.5; hz < 20; hz *= 2 {
		addBand(signal, rng, 2*math.Pi*hz/rate, 2*math.Pi*hz/rate, 5)
	}
	for _, rhythm := range []struct{ hz, halfWidth, rms float64 }{{6, 1, 5}, {10, 0.5, 14}, {20, 2, 3}} {
		hz := rhythm.hz * (0.9 + 0.2*rng.Float64())
		addBand(signal, rng, 2*math.Pi*hz/rate, 2*math.Pi*rhythm.halfWidth/rate, rhythm.rms*(0.5+rng.Float64()))
	}
	for t := range signal {
		signal[t] += 0.5 * rng.NormFloat64()
	}
	return signal
}

// addBand adds white noise passed through a resonator, whose centre and half-width are in radians a sample.
func addBand(signal []float64, rng *rand.Rand, centre, halfWidth, rms float64) {
	radius := math.Exp(-halfWidth)
	a1, a2 := 2*radius*math.Cos(centre), -radius*radius
	// The Yule-Walker equations give the drive for this rms, and a start with no transient.
	correlation := a1 / (1 - a2)
	spread := rms * math.Sqrt(1-correlation*correlation)
	drive := spread * math.Sqrt(1-a2*a2)
	older := rms * rng.NormFloat64()
	last := correlation*older + spread*rng.NormFloat64()
	for t := range signal {
		last, older = a1*last+a2*older+drive*rng.NormFloat64(), last
		signal[t] += last
	}
}
