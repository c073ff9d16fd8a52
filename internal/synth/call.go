package synth

import "math"

// Speech is coloured noise in syllables of about a thousand rows, with a deviation of about 1.
func Speech(n int, seed uint64) []float64 {
	rng, speech := newRand(seed, speechStream), make([]float64, n)
	phase, pace, last := 2*math.Pi*rng.Float64(), 0.004+0.004*rng.Float64(), 0.0
	for t := range speech {
		last = 0.8*last + 0.6*rng.NormFloat64()
		speech[t] = last * (0.85 + 0.75*math.Sin(phase+pace*float64(t)))
	}
	return speech
}

// Echo is a signal through a room, about as loud as it was. It arrives so many rows late, and then rings with a time
// constant of decay rows.
func Echo(signal []float64, delay, decay int, seed uint64) []float64 {
	rng, echo := newRand(seed, echoStream), make([]float64, len(signal))
	for lag := range 4 * decay {
		weight := rng.NormFloat64() * math.Exp(-float64(lag)/float64(decay)) / math.Sqrt(float64(decay))
		if lag == 0 {
			weight = math.Sqrt(0.5)
		}
		for t := max(delay+lag, 0); t < min(len(echo), len(echo)+delay+lag); t++ {
			echo[t] += weight * signal[t-delay-lag]
		}
	}
	return echo
}
