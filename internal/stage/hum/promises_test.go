package hum_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/stage/hum"
	"github.com/rffbank/rffbank/internal/synth"
)

// hardChannels returns an ordinary channel, and then those that strain the arithmetic.
func hardChannels(n int) [][]float64 {
	channels := [][]float64{synth.Damage{Impulses: 0.01, Gaps: 0.05, GapLength: 99}.Apply(usualHum().addTo(synth.ECG(n, 500, 1), 0.2), 1)}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, sample := range []func(i int) float64{
		func(int) float64 { return 7 },
		func(int) float64 { return math.Inf(1) },
		func(i int) float64 { return math.Sin(0.2 * math.Pi * float64(i)) },
		func(i int) float64 { return math.Copysign(math.MaxFloat32, float64(i%10*(i/2000%2))-4.5) },
		func(int) float64 { return rng.NormFloat64() * 1e-44 },
		func(i int) float64 { return rng.Float64() * math.Pow(10, float64(i/500%2*76-38)) },
	} {
		channel := make([]float64, n)
		for i := range channel {
			channel[i] = sample(i)
		}
		channels = append(channels, channel)
	}
	return channels
}

func TestEachChannelGivesTheSameFiniteBitsHoweverItIsFed(t *testing.T) {
	const n = 6000
	channels := hardChannels(n)
	width := len(channels)
	for _, frequency := range []float64{0.1, 60.0 / 128, 0.499, 0.004} {
		rng := rand.New(rand.NewPCG(3, 4))
		c := newCanceller(t, width, frequency)
		got := make([][]float32, width)
		for slices.ContainsFunc(got, func(out []float32) bool { return len(out) < n }) {
			rows := 1 + rng.IntN(300)
			block := hum.Block{In: make([]float32, rows*width), Lengths: make([]int, width)}
			block.Out = block.In
			var threads sync.WaitGroup
			for i, channel := range channels {
				block.Lengths[i] = min(rng.IntN(rows+1), n-len(got[i]))
				for row := range block.Lengths[i] {
					block.In[row*width+i] = float32(channel[len(got[i])+row])
				}
				threads.Go(func() { c.Step(block, i, i+1) })
			}
			threads.Wait()

			resumed := newCanceller(t, width, frequency)
			for i, length := range block.Lengths {
				for row := range length {
					got[i] = append(got[i], block.Out[row*width+i])
				}
				require.True(t, length == rows || math.IsNaN(float64(block.Out[(rows-1)*width+i])))
				require.NoError(t, resumed.Import(c.Export(nil, i), i))
			}
			c = resumed
		}
		for i, channel := range channels {
			alone := cancel(t, channel, frequency)
			assert.True(t, floats.Same(alone, synth.Channel(got[i], 1, 0)), "channel %d", i)
			for row, v := range channel {
				if (v-v == 0) != (alone[row]-alone[row] == 0) {
					t.Fatalf("channel %d turns %g into %g", i, v, alone[row])
				}
			}
		}
	}
}

func TestUnitsAndOffsetsDoNotMatter(t *testing.T) {
	mixed := usualHum().addTo(synth.ECG(10000, 500, 1), 0.2)
	want := cancel(t, mixed, 0.1)
	for _, gain := range []float64{1e-15, -3, 1e12} {
		scaled := slices.Clone(mixed)
		floats.AddConst(10, scaled)
		floats.Scale(gain, scaled)
		got := cancel(t, scaled, 0.1)
		floats.Scale(1/gain, got)
		floats.AddConst(-10, got)
		assert.Less(t, errorDB(got, want, 0.2), -80.0, "gain %g", gain)
	}
}

func TestImportRefusesABadStateAndKeepsTheOldOne(t *testing.T) {
	c := newCanceller(t, 1, 0.1)
	step(c, synth.Interleave(hardChannels(1000)[0]))
	state := c.Export(nil, 0)
	require.Len(t, state, c.StateLength())
	require.ErrorContains(t, c.Import(state[1:], 0), "values")
	require.ErrorContains(t, newCanceller(t, 1, 0.12).Import(state, 0), "frequency")
	for i := range state {
		for _, value := range []float64{math.NaN(), math.Inf(1), -1e200} {
			bad := slices.Clone(state)
			bad[i] = value
			require.Error(t, c.Import(bad, 0), "value %d", i)
		}
	}
	assert.Equal(t, state, c.Export(nil, 0))
}

func TestAnyStateThatImportsGivesFiniteOutput(t *testing.T) {
	in := synth.Interleave(usualHum().addTo(synth.ECG(400, 500, 1), 0.2))
	c := newCanceller(t, 1, 0.1)
	step(c, in)
	state := c.Export(nil, 0)
	for i := range state {
		for _, value := range []float64{0, 1e-300, -1, 2, 1e9, 1e60} {
			odd := slices.Clone(state)
			odd[i] = value
			if c.Import(odd, 0) == nil {
				assert.False(t, floats.HasNaN(synth.Channel(step(c, in), 1, 0)), "value %d is %g", i, value)
			}
		}
	}
}

func TestNewCountsTheHarmonicsBelowTheNyquistFrequency(t *testing.T) {
	for frequency, want := range map[float64]int{0.1: 4, 0.12: 4, 0.4: 1, 0.001: hum.MaxHarmonics} {
		assert.Equal(t, want, newCanceller(t, 1, frequency).Harmonics())
	}
	for _, frequency := range []float64{0, -0.1, 0.5, math.NaN()} {
		_, err := hum.New(1, frequency)
		assert.ErrorContains(t, err, "under a half")
	}
}
