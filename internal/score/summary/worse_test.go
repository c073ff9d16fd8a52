package summary

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

func times(k float64, x []float64) []float64 { return floats.ScaleTo(make([]float64, len(x)), k, x) }

func TestCancelIsScoredAlikeWithAnOffsetKeptOrRemoved(t *testing.T) {
	const n, offset = 4000, 5000
	varying := noise(n, 1, 1)
	for _, left := range []float64{offset, 0} {
		for factor, want := range map[float64]float64{0.1: 20, 1: 0, 2: -6.02} {
			got := scoreOne(t, Config{Job: bank.Cancel}, plus(varying, constant(n, offset)), plus(times(factor, varying), constant(n, left)))
			for _, g := range []*float64{got.Overall, got.SecondHalf, got.RawOverall, got.RawSecondHalf} {
				assert.InDelta(t, want, *g, 0.01)
			}
			assert.Equal(t, factor > 1, got.Worse)
		}
	}
}

func TestWhatCountsAsWorse(t *testing.T) {
	const n = 4000
	in := noise(n, 1, 1)
	burst := slices.Concat(times(20, in[:100]), times(0.1, in[100:]))
	stopping := slices.Concat(in[:1000], constant(n-1000, 0))
	for name, c := range map[string]struct {
		job     bank.Job
		in, out []float64
		want    bool
	}{
		"0.8 dB louder":                 {bank.Cancel, in, times(1.1, in), false},
		"1.2 dB louder":                 {bank.Cancel, in, times(1.15, in), true},
		"1.2 dB louder, in few rows":    {bank.Cancel, in[:128], times(1.15, in[:128]), false},
		"an early burst":                {bank.Cancel, in, burst, true},
		"noise in place of a silence":   {bank.Cancel, stopping, times(0.1, in), true},
		"a trace in place of a silence": {bank.Cancel, stopping, times(0.001, in), false},
		"a model's bad start":           {bank.Identify, in, plus(in, burst), false},
		"a model with an offset":        {bank.Identify, in, plus(in, constant(n, 2)), true},
		"a forecast of noise":           {bank.Predict, in, constant(n, 0), false},
		"a wild forecast":               {bank.Predict, in, noise(n, 2, 2), true},
		"a forecast of a silence":       {bank.Predict, stopping, times(0.001, in), false},
	} {
		assert.Equal(t, c.want, scoreOne(t, Config{Job: c.job}, c.in, c.out).Worse, name)
	}
}

// A filter that takes each edge for an impulse is better between the edges, and worse in all.
func TestTheHeadlineCountsTheSamplesThatBothMiss(t *testing.T) {
	const n = 4096
	square := make([]float64, n)
	for i := range square {
		square[i] = float64(i / 128 % 2)
	}
	in := plus(square, noise(n, 0.01, 1))
	out := slices.Concat(constant(4, 0), square[:n-4])
	var before, after float64
	for i := n / 2; i < n; i++ {
		step, miss := in[i]-in[i-1], in[i]-out[i]
		before += step * step
		after += miss * miss
	}
	sum := scorerOf(t, Config{Job: bank.Predict, Names: []string{"relay"}}, synth.Interleave(in), synth.Interleave(out)).Summary(nil)
	assert.InDelta(t, 10*math.Log10(before/after), *sum.HeadlineGain, 1e-4)
	assert.Contains(t, sum.Headline(), ": -5.9 dB over the second half")
	assert.Equal(t, []string{"1 channel came out behind repeating the last sample: relay; try rffbank tune"}, sum.Harm())
}

func TestAGapThatStaysAGapIsNotFilled(t *testing.T) {
	live, nan := noise(300, 1, 1), constant(300, math.NaN())
	in, out := slices.Concat(nan[:50], live[50:]), slices.Concat(nan[:50], live[50:])
	in[200] = math.NaN()
	assert.Equal(t, Counts{Samples: 300, Missing: 51, Filled: 1}, scoreOne(t, Config{Job: bank.Clean}, in, out).Counts)
	assert.Equal(t, Counts{Samples: 300, Missing: 300}, scoreOne(t, Config{Job: bank.Clean}, nan, nan).Counts)
}
