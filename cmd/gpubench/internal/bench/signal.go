package bench

import (
	"math"
	"math/rand/v2"
)

// Signal is what the channels do once the warm-up, which is always live, is over.
type Signal string

// The signals.
const (
	// Live channels each have two tones of their own, and noise.
	Live Signal = "live"
	// Silent channels are exactly zero.
	Silent Signal = "silent"
	// Fading channels die away through the denormal numbers to zero, each at its own rate.
	Fading Signal = "fading"
)

// voice is one channel. Its tones have whole numbers of cycles in a period, so the signal can be looped.
type voice struct {
	cycles, phase [2]int32
	size          float32
	// level is multiplied by fade at each fading sample.
	level, fade float64
}

// source writes rows of signal.
type source struct {
	voices []voice
	// sine is one cycle in a period.
	sine []float32
	rng  *rand.PCG
}

func newSource(channels, period int) *source {
	s := &source{make([]voice, channels), make([]float32, period), rand.NewPCG(1, 2)}
	for t := range s.sine {
		s.sine[t] = float32(math.Sin(2 * math.Pi * float64(t) / float64(period)))
	}
	rng := rand.New(s.rng)
	for c := range s.voices {
		v := &s.voices[c]
		for k := range v.cycles {
			v.cycles[k], v.phase[k] = int32(float64(period)*(0.05+0.2*rng.Float64())), rng.Int32N(int32(period))
		}
		// Sizes are from 0.5 to 1.5, and time constants from 2 to 200 samples.
		v.size, v.level, v.fade = 0.5+rng.Float32(), 1, math.Exp(-0.5*math.Pow(100, -rng.Float64()))
	}
	return s
}

// fill writes the next rows.
func (s *source) fill(rows []float32, signal Signal) {
	if signal == Silent {
		clear(rows)
		return
	}
	period := int32(len(s.sine))
	for ; len(rows) > 0; rows = rows[len(s.voices):] {
		for c := range s.voices {
			v := &s.voices[c]
			noise := float32(int32(s.rng.Uint64())) * (0.1 / (1 << 31))
			rows[c] = v.size * (s.sine[v.phase[0]] + 0.5*s.sine[v.phase[1]] + noise)
			for k := range v.phase {
				v.phase[k] = (v.phase[k] + v.cycles[k]) % period
			}
			if signal == Fading {
				v.level *= v.fade
				rows[c] = float32(float64(rows[c]) * v.level)
			}
		}
	}
}
