package synth

import "math"

// A wave is one Gaussian bump of a heartbeat: seconds from the R peak, width in seconds, height in mV.
type wave struct{ at, width, height float64 }

// ECG returns n samples, rate a second, of one lead in millivolts: P, Q, R, S and T waves, a pulse
// and height that vary with breathing, baseline wander and 5 µV of sensor noise.
// The seed picks the pulse, 55 to 85 a minute, and the shape of the beat.
func ECG(n int, rate float64, seed uint64) []float64 {
	rng := newRand(seed, ecgStream)
	vary := func(by float64) float64 { return 1 + by*(2*rng.Float64()-1) }
	beat := []wave{{-0.19, 0.024, 0.14}, {-0.03, 0.009, -0.13}, {0, 0.011, 1.1}, {0.032, 0.011, -0.27}, {0.27, 0.052, 0.3}}
	for i := range beat {
		beat[i].height *= vary(0.3)
		beat[i].width *= vary(0.15)
	}
	interval := 60 / (70 * vary(0.21))
	breathRate, breathPhase := 2*math.Pi*0.25*vary(0.2), 2*math.Pi*rng.Float64()
	breath := func(t float64) float64 { return math.Sin(breathRate*t + breathPhase) }

	signal := make([]float64, n)
	for peak := -interval * rng.Float64(); peak < float64(n)/rate+interval; {
		for _, w := range beat {
			addWave(signal, rate, wave{peak + w.at, w.width, w.height * (1 + 0.05*breath(peak))})
		}
		peak += interval * (1 + 0.04*breath(peak) + 0.015*rng.NormFloat64())
	}
	for i := range signal {
		signal[i] += 0.04*breath(float64(i)/rate) + 0.005*rng.NormFloat64()
	}
	return signal
}

func addWave(signal []float64, rate float64, w wave) {
	first, last := int((w.at-6*w.width)*rate), int((w.at+6*w.width)*rate)
	for i := max(first, 0); i <= min(last, len(signal)-1); i++ {
		x := (float64(i)/rate - w.at) / w.width
		signal[i] += w.height * math.Exp(-x*x/2)
	}
}
