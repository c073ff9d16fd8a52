package neighbours

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/scalar"
	"github.com/rffbank/rffbank/internal/synth"
)

// hostile returns an array with lulls, zeros, jumps in gain, held readings, bursts and gaps, each on one channel or many.
func hostile(seed uint64) signals {
	const rows = 2500
	rng := rand.New(rand.NewPCG(seed, 1))
	s := generate(2+rng.IntN(10), rows, seed)
	for range 10 {
		from, kind, gain := rng.IntN(rows)*rng.IntN(4)/3, rng.IntN(7), math.Pow(10, 8*rng.Float64()-4)
		to, first := min(from+1<<rng.IntN(12), rows), rng.IntN(len(s))
		for c := first; c < min(first+1<<rng.IntN(4), len(s)); c++ {
			switch stretch := s[c][from:to]; kind {
			case 0:
				floats.Scale(gain, stretch)
			case 1:
				floats.Scale(gain, s[c][from:])
			case 2:
				synth.Hold(stretch, 0)
			case 3:
				for held := range slices.Chunk(stretch, 50) {
					synth.Hold(held, held[0])
				}
			case 4:
				synth.Hiss(stretch, 20*gain, rng.Uint64())
			case 5:
				floats.AddConst(20*gain, stretch)
			case 6:
				synth.Hold(stretch, nan)
			}
		}
	}
	return s
}

// peakAbout is the greatest distance of some samples from a level.
func peakAbout(level float64, samples []float64) (peak float64) {
	for _, v := range samples {
		peak = scalar.Greater(math.Abs(v-level), peak)
	}
	return peak
}

func TestNoOutputIsOverTwiceTheInputsPeak(t *testing.T) {
	for seed := range uint64(24) {
		s := hostile(seed)
		r := []func(testing.TB, signals) result{live, onFile, offline}[seed%3](t, s)
		for c := range s {
			in := synth.Channel(r.In, len(s), c)
			finite := slices.DeleteFunc(slices.Clone(in), missing)
			// A dead channel that is rebuilt from those beside it has their peak.
			if r.ordered[c] {
				for j := max(c-farthestSide, 0); j <= min(c+farthestSide, len(s)-1); j++ {
					finite = append(finite, slices.DeleteFunc(synth.Channel(r.In, len(s), j), missing)...)
				}
			}
			if len(finite) == 0 {
				continue
			}
			// No level gives a smaller peak than the middle of the range.
			level := (slices.Min(finite) + slices.Max(finite)) / 2
			require.LessOrEqual(t, peakAbout(level, r.channel(c)), 2.000001*peakAbout(level, finite), "seed %d, channel %d", seed, c)
			for row, v := range r.channel(c) {
				require.True(t, missing(in[row]) || !missing(v), "seed %d, channel %d, row %d", seed, c, row)
			}
		}
	}
}

func TestARepairIsBoundedWhenItsNeighbourRunsAway(t *testing.T) {
	s := generate(2, 2000, 1)
	floats.Scale(1e6, s[0][1500:])
	synth.Hold(s[1][1490:1600], nan)
	bothWays(t, func(t *testing.T, repair func(testing.TB, signals) result) {
		level := s[1][0]
		require.Less(t, peakAbout(level, repair(t, s).channel(1)), 2*peakAbout(level, s[1]))
	})
}
