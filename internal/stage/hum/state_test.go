package hum

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/synth"
)

// hummingSamples are a hum of 0.24 cycles a sample, in a little noise.
func hummingSamples(n int) []float32 {
	signal := synth.Noise{Sigma: 0.01}.Series(n, 1)
	for i := range signal {
		signal[i] += math.Sin(2 * math.Pi * 0.24 * float64(i))
	}
	return synth.Interleave(signal)
}

func stepped(c channel, d *design, in []float32) (channel, []float32) {
	out := make([]float32, len(in))
	c.run(d, in, out, 1, len(in))
	return c, out
}

func TestAnImpossibleStateIsRefusedAndAnyOtherGivesFiniteOutput(t *testing.T) {
	d, other, in := newDesign(0.24), newDesign(0.241), hummingSamples(200)
	c, _ := stepped(newChannel(&d), &d, in)
	state := c.encode(&d, fullFormat)
	_, err := decode(&d, fullFormat, state[1:])
	require.ErrorContains(t, err, "values")
	_, err = decode(&other, fullFormat, state)
	require.ErrorContains(t, err, "frequency")
	for i := range state {
		odd := slices.Clone(state)
		for _, odd[i] = range []float64{math.NaN(), math.Inf(1), -1e200} {
			_, err := decode(&d, fullFormat, odd)
			require.Error(t, err, "value %d", i)
		}
		for _, odd[i] = range []float64{0, 1e-300, -1, 2, 1e9, 1e60} {
			if c, err := decode(&d, fullFormat, odd); err == nil {
				_, out := stepped(c, &d, in)
				assert.False(t, slices.ContainsFunc(out, func(x float32) bool { return x-x != 0 }), "value %d is %g", i, odd[i])
			}
		}
	}
}

func TestAStateOfFormat2CarriesOnWithNoColdStart(t *testing.T) {
	d, in := newDesign(0.24), hummingSamples(3000)
	c, _ := stepped(newChannel(&d), &d, in[:2500])
	c, err := decode(&d, 2, c.encode(&d, 2))
	require.NoError(t, err)
	_, out := stepped(c, &d, in[2500:])
	assert.Less(t, max(slices.Max(out), -slices.Min(out)), float32(0.05))
}

func TestHarmonicsAreSoughtBelowHalfTheRateAndWhereTheyFoldToALineOfTheirOwn(t *testing.T) {
	for frequency, want := range map[float64][]int{
		50.0 / 500: {1, 2, 3, 4}, 60.0 / 250: {1, 2, 3, 5, 7}, 60.0 / 360: {1, 2}, 50.0 / 250: {1, 2}, 60.0 / 128: {1, 2, 3, 5, 7},
	} {
		assert.Equal(t, want, newDesign(frequency).orders, "%g cycles a sample", frequency)
	}
	assert.Len(t, newDesign(0.001).orders, MaxHarmonics)
}
