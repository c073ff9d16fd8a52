package synth

import (
	"math"
	"math/rand/v2"
)

// HourlyLoad returns n hours of something like a town's demand for power, about 100 on average. It has two peaks
// a day, quieter weekends, spells of weather that last for days, and noise with heavy tails.
func HourlyLoad(n int, seed uint64) []float64 {
	rng, load := rand.New(rand.NewPCG(seed, 24)), make([]float64, n)
	peak := func(hour, at, width float64) float64 {
		return math.Exp(-(hour - at) * (hour - at) / (2 * width * width))
	}
	weather := 0.0
	for t := range load {
		hour, weekend := float64(t%24), t/24%7 >= 5
		usual := 80 + 35*peak(hour, 8, 1.5) + 45*peak(hour, 18, 2.5)
		if weekend {
			usual = 75 + 25*peak(hour, 13, 4)
		}
		weather = 0.98*weather + 0.008*rng.NormFloat64()
		load[t] = usual*(1+weather) + rng.NormFloat64()*rng.ExpFloat64()
	}
	return load
}
