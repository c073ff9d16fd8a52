package synth

import (
	"math"
	"math/rand/v2"
)

// HostileLeaks returns rows of some references and then some targets, drawn to lead a canceller astray. Each reference leaks
// into each target by a path that keeps changing. The references also pop, stick, hit a rail, drift and go missing on
// their own, and the targets pause and have impulses and gaps. Each channel has units of its own.
func HostileLeaks(rows, references, targets int, seed uint64) []float32 {
	rng := rand.New(rand.NewPCG(seed, 0x6c65616b))
	var sources, channels [][]float64
	for range references {
		source := restless(rows, rng)
		sources, channels = append(sources, source), append(channels, faulty(source, rng))
	}
	for range targets {
		target := restless(rows, rng)
		for _, source := range sources {
			gain, lag := 0.0, 0
			for t := range target {
				if t == 0 || rng.IntN(1500) == 0 {
					gain, lag = rng.NormFloat64()*decades(rng, 1), rng.IntN(4)
				}
				target[t] += gain * source[max(t-lag, 0)]
			}
		}
		if rng.IntN(2) == 0 {
			target = faulty(target, rng)
		}
		unit := decades(rng, 12)
		for t := range target {
			target[t] *= unit
		}
		channels = append(channels, target)
	}
	return Interleave(channels...)
}

// decades is from 10⁻ⁿ to 10ⁿ.
func decades(rng *rand.Rand, n float64) float64 { return math.Pow(10, n*(2*rng.Float64()-1)) }

// restless is noise whose colour and loudness change every few hundred rows.
func restless(rows int, rng *rand.Rand) []float64 {
	signal, keep, size, v := make([]float64, rows), 0.0, 0.0, 0.0
	for t := range signal {
		if t == 0 || rng.IntN(700) == 0 {
			keep, size = 1-math.Pow(10, -3*rng.Float64()), decades(rng, 1)
		}
		v = keep*v + size*math.Sqrt(1-keep*keep)*rng.NormFloat64()
		signal[t] = v
	}
	return signal
}

// faulty returns a copy of a signal in which about one row in 300 starts a fault.
func faulty(signal []float64, rng *rand.Rand) []float64 {
	out := append([]float64(nil), signal...)
	for range len(out) / 300 {
		first, length, size, kind := rng.IntN(len(out)), 1+rng.IntN(300), 30*rng.NormFloat64()*decades(rng, 2), rng.IntN(7)
		for t := first; t < len(out); t++ {
			age := float64(t-first) / float64(length)
			switch {
			case kind == 0:
				out[t] += size * math.Exp(-age)
			case kind == 1:
				out[t] += size * min(age/10, 1)
			case kind == 2 && t == first:
				out[t] = size * 1e6
			case age >= 1:
			case kind == 3:
				out[t] = size
			case kind == 4:
				out[t] = out[first]
			case kind == 5:
				out[t] = math.NaN()
			case kind == 6:
				out[t] += size * rng.NormFloat64()
			}
		}
	}
	return out
}
