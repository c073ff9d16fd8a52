package bank_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

// shortHops makes a long path small enough for a test, with a latency of 127 rows.
var shortHops = bank.Path{Delay: 200, Lags: 190, Hop: 32}

// call is a far end, and a microphone that hears its echo and some wanted signal.
type call struct{ far, echo, wanted []float64 }

func newCall(rows int, seed uint64) call {
	c := call{far: synth.Speech(rows, seed), wanted: synth.Noise{Sigma: 0.01}.Series(rows, seed+1)}
	c.echo = synth.Echo(c.far, 280, 20, seed+2)
	return c
}

func (c call) rows(farScale, microphoneScale float64) []float32 {
	in := make([]float32, 0, 2*len(c.far))
	for t, v := range c.far {
		in = append(in, float32(v*farScale), float32((c.echo[t]+c.wanted[t])*microphoneScale))
	}
	return in
}

// left is what an output has of the echo from a row on, in dB.
func (c call) left(out []float32, scale float64, from int) float64 {
	var errors []float64
	for t := from; t < len(out); t++ {
		errors = append(errors, float64(out[t])/scale-c.wanted[t])
	}
	return 10 * math.Log10(stat.Variance(errors, nil)/stat.Variance(c.echo[from:len(out)], nil))
}

func pathConfig(path bank.Path, runtime bank.Runtime) bank.Config {
	return bank.Config{Channels: 2, Job: bank.Cancel, Filters: []bank.Filter{{Target: 1, Inputs: []int{0}}}, Path: path, Runtime: runtime}
}

// stepWithNext steps rows of two channels in blocks, and gives each the rows that follow it.
func stepWithNext(t *testing.T, b *bank.Bank, in []float32, rows, block int) []float32 {
	t.Helper()
	out := make([]float32, rows)
	for from := 0; from < rows; from += block {
		to := min(from+block, rows)
		next := in[2*to : min(2*(to+b.Lookahead()), len(in))]
		require.NoError(t, b.StepBlock(t.Context(), bank.Block{In: in[2*from : 2*to], Out: out[from:to], Next: next}))
	}
	return out
}

func withoutEcho(t *testing.T, path bank.Path, in []float32) []float32 {
	t.Helper()
	return stepWithNext(t, open(t, pathConfig(path, onCPU), nil), in, len(in)/2, 1000)
}

func TestALongPathIsCancelledInAnyUnitsToTheLastRow(t *testing.T) {
	const rows = 12_000
	c := newCall(rows, 1)
	usual := c.left(withoutEcho(t, shortHops, c.rows(1, 1)), 1, rows/2)
	assert.Less(t, usual, -28.0)
	for _, scales := range [][2]float64{{1e-13, 1e-9}, {3e4, 1e-3}, {1e-20, 1e30}} {
		out := withoutEcho(t, shortHops, c.rows(scales[0], scales[1]))
		assert.InDelta(t, usual, c.left(out, scales[1], rows/2), 0.1, scales)
		assert.Less(t, c.left(out, scales[1], rows-100), -15.0, "the rows that nothing follows")
	}
}

func TestUnitsThatDifferByAPowerOfTwoGiveALongPathTheSameBits(t *testing.T) {
	c := newCall(3000, 1)
	c.echo = c.far
	want, got := withoutEcho(t, shortHops, c.rows(1, 1)), withoutEcho(t, shortHops, c.rows(0x1p-20, 0x1p-20))
	for row := range got {
		got[row] *= 0x1p20
	}
	requireIdentical(t, want, got)
}

func TestALongPathOutlastsWhatACallHolds(t *testing.T) {
	const rows, event = 24_000, 10_000
	for name, test := range map[string]struct {
		change func(c call)
		most   float64
	}{
		"a loud talker before the far end": {func(c call) {
			copy(c.wanted, synth.Noise{Sigma: 100}.Series(event, 5))
			clear(c.far[:event])
			copy(c.echo, synth.Echo(c.far, 280, 20, 3))
		}, -25},
		"a second talker": {func(c call) { copy(c.wanted[event:], synth.Speech(rows, 9)) }, -14},
		"another room":    {func(c call) { copy(c.echo[event:], synth.Echo(c.far, 330, 10, 7)[event:]) }, -25},
		"a pop and a gap": {func(c call) { c.far[event], c.far[event+500], c.wanted[event+900] = 1e5, math.NaN(), math.Inf(1) }, -20},
		"offsets": {func(c call) {
			for t := range rows {
				c.far[t], c.wanted[t] = c.far[t]+50, c.wanted[t]-20
			}
		}, -25},
	} {
		c := newCall(rows, 1)
		test.change(c)
		assert.Less(t, c.left(withoutEcho(t, shortHops, c.rows(1, 1)), 1, rows*3/4), test.most, name)
	}
}

// After the room changes, the estimate is as loud as the echo and unrelated to it.
func TestAStaleEstimateIsNotSubtracted(t *testing.T) {
	const rows, event = 9000, 8000
	c := newCall(rows, 1)
	copy(c.echo[event:], synth.Echo(c.far, 330, 10, 7)[event:])
	assert.Less(t, c.left(withoutEcho(t, shortHops, c.rows(1, 1))[:event+200], 1, event), 1.0)
}

func TestWithNothingToCancelALongPathChangesNothing(t *testing.T) {
	const rows = 20_000
	for _, wanted := range [][]float64{synth.Noise{Sigma: 1}.Series(rows, 2), synth.Speech(rows, 3), synth.EEG(rows, 256, 4)} {
		c := call{far: synth.Speech(rows, 1), echo: make([]float64, rows), wanted: wanted}
		assert.Zero(t, c.differences(withoutEcho(t, shortHops, c.rows(1, 1))))
	}
}

func (c call) differences(out []float32) (count int) {
	for t, v := range out {
		if v != float32(c.wanted[t]) {
			count++
		}
	}
	return count
}

// The references turn hostile once the filters are trusted.
func TestALongPathMakesNoChannelLouder(t *testing.T) {
	const rows = 8000
	for seed := range uint64(6) {
		c, rng := newCall(rows, seed), rand.New(rand.NewPCG(seed, 0))
		for range 5 {
			at, size := rows/2+rng.IntN(rows/4), math.Pow(10, float64(rng.IntN(38)))
			for t := range 1 + rng.IntN(1000) {
				c.far[at+t] = size * float64(1-2*(t/7%2)*int(seed%2))
			}
		}
		in := c.rows(1, 1)
		var before, after []float64
		for t, v := range withoutEcho(t, shortHops, in)[rows/2:] {
			before, after = append(before, float64(in[rows+2*t+1])), append(after, float64(v))
		}
		assert.Less(t, 10*math.Log10(stat.Variance(after, nil)/stat.Variance(before, nil)), 1.0, "seed %d", seed)
	}
}

func TestALongPathIsTheSameHoweverItIsFed(t *testing.T) { checkPathFeeding(t, onCPU, 6000) }

func checkPathFeeding(t *testing.T, runtime bank.Runtime, rows int) {
	t.Helper()
	c := newCall(rows, 1)
	in, config := c.rows(1, 1), pathConfig(shortHops, runtime)
	whole := stepWithNext(t, open(t, config, nil), in, rows, rows)
	require.Less(t, c.left(whole, 1, rows*3/4), -20.0)
	assert.True(t, slices.Equal(whole, stepWithNext(t, open(t, config, nil), in, rows, 37)), "small blocks")

	b, late := open(t, config, nil), make([]float32, rows)
	require.Equal(t, 127, b.Latency())
	require.NoError(t, b.Step(t.Context(), in, late))
	assert.True(t, slices.Equal(slices.Concat(make([]float32, 127), whole[:rows-127]), late), "with no Next it is only late")

	// The first run has seen the rows that follow its last, some of them, or none.
	cut := rows*2/3 + 5
	for _, seen := range []int{127, 50, 0} {
		first, saved := open(t, config, nil), new(bytes.Buffer)
		stepWithNext(t, first, in[:2*(cut+seen)], cut, 1000)
		require.NoError(t, first.Save(saved))
		second, err := bank.Load(saved, bank.LoadOptions{Runtime: runtime})
		require.NoError(t, err)
		assert.True(t, slices.Equal(whole[cut:], stepWithNext(t, second, in[2*cut:], rows-cut, 1000)), "resumed after seeing %d", seen)
		require.NoError(t, second.Close())
	}
}

func TestALongPathKeepsItsFiltersOverABreak(t *testing.T) {
	const rows = 8000
	c := newCall(rows, 1)
	in, out := c.rows(1, 1), make([]float32, 1500)
	for _, announced := range []bool{true, false} {
		b := open(t, pathConfig(shortHops, onCPU), nil)
		stepWithNext(t, b, in, rows-200, 1000)
		require.NoError(t, b.StepBlock(t.Context(), bank.Block{In: in[:3000], Out: out, Next: in[3000:3254], AfterBreak: announced}))
		assert.Less(t, c.left(out, 1, 0), -20.0, "announced: %t", announced)
	}
}

func TestManyLagsMakeALongPath(t *testing.T) {
	config := pathConfig(bank.Path{}, onCPU)
	config.Lags = 1024
	for rate, latency := range map[float64]int{0: 511, 8000: 255, 16_000: 511, 44_100: 1023} {
		config.SampleRate = rate
		assert.Equal(t, latency, open(t, config, nil).Latency())
	}
	for want, settings := range map[string]bank.Settings{
		"take no Gamma": {Lags: 1024, Gamma: 1}, "take no Algorithm": {Lags: 1024, Algorithm: bank.RFFKLMS}, "from 1 to 16384": {Lags: 16_385},
	} {
		config.Settings = settings
		_, err := bank.New(config)
		assert.ErrorContains(t, err, want)
	}
}
