package bank_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

func alone(t *testing.T, c bank.Config, signal []float64) []float64 {
	t.Helper()
	in := synth.Interleave(signal)
	c.Channels, c.Runtime = 1, onCPU
	return synth.Channel(step(t, calibrated(t, c, in), in), 1, 0)
}

func clean(t *testing.T, signal []float64) []float64 {
	t.Helper()
	return alone(t, bank.Config{Job: bank.Clean}, signal)
}

func countChanged(out, in []float64) (n int) {
	for i, v := range in {
		if out[i] != float64(float32(v)) {
			n++
		}
	}
	return n
}

func TestCleanLeavesSharpWavesAndTakesImpulses(t *testing.T) {
	const rows = 20_000
	for name, truth := range map[string][]float64{
		"ECG at 128 Hz": unit(synth.ECG(rows, 128, 1)), "ECG at 250 Hz": unit(synth.ECG(rows, 250, 2)), "speech": speech(rows, 2),
	} {
		assert.Less(t, baseline.ErrorDB(clean(t, truth)[1000:], truth[1000:]), -30.0, name)
		damaged := synth.Damage{Impulses: 0.002, Size: floats.Norm(truth, math.Inf(1))}.Apply(truth, 3)
		assert.Less(t, baseline.ErrorDB(clean(t, damaged)[1000:], truth[1000:]), -22.0, name)
	}
}

func TestCleanTakesABurstAndTheFirstRowButFollowsAStep(t *testing.T) {
	truth := unit(synth.EEG(6000, 1000, 1))
	damaged := slices.Clone(truth)
	for at, size := range map[int]float64{0: 30, 6: -30, 3000: 30, 3001: -28, 3002: -25, 3003: 33, 3004: 20} {
		damaged[at] += size
	}
	assert.InDeltaSlice(t, truth, clean(t, damaged), 3)

	stepped := changed(truth, 3000, func(v float64) float64 { return v + 30 })
	assert.InDelta(t, stepped[3003], clean(t, stepped)[3003], 1e-5)
}

func TestCleanLeavesAQuantisedReading(t *testing.T) {
	const rows = 10_000
	meter := generate(rows, func(t int) float64 { return math.Round(20 + 3*math.Sin(float64(t)/400)) })
	assert.Zero(t, countChanged(clean(t, meter), meter))
	// The first flicker of a reading that has never moved cannot be told from a spike.
	flicker := generate(rows, func(t int) float64 { return 20 + math.Floor(float64(t%1500)/1499) })
	assert.LessOrEqual(t, countChanged(clean(t, flicker), flicker), 1)
}

func TestCleanCatchesEverySpikeInAConstantReading(t *testing.T) {
	for _, level := range []float64{0, 20} {
		constant := slices.Repeat([]float64{level}, 6000)
		spiked := slices.Clone(constant)
		for at := 300; at < len(spiked); at += 411 {
			spiked[at] = 900
		}
		assert.Equal(t, constant, clean(t, spiked))
	}
}

func TestCleanFillsWithinTheRangeAndNotAnEmptyChannel(t *testing.T) {
	sawtooth := generate(6000, func(t int) float64 {
		if t%333 < 12 {
			return math.NaN()
		}
		return float64(t % 101)
	})
	out := clean(t, sawtooth)
	assert.False(t, floats.HasNaN(out))
	assert.GreaterOrEqual(t, floats.Min(out), 0.0)
	assert.LessOrEqual(t, floats.Max(out), 100.0)

	empty := slices.Repeat([]float64{math.NaN()}, 2000)
	assert.True(t, floats.Same(empty, clean(t, empty)))
}

func TestPredictKeepsUpWithTheLastSample(t *testing.T) {
	const rows = 6000
	levels, noise := white(rows, 1, 1), white(rows, 0.01, 2)
	for name, signal := range map[string][]float64{
		"steps":       sum(generate(rows, func(t int) float64 { return levels[t/200] }), noise),
		"square wave": generate(rows, func(t int) float64 { return float64(t / 100 % 2) }),
		"random walk": floats.CumSum(make([]float64, rows), levels),
		"slow tone":   generate(rows, func(t int) float64 { return math.Sin(float64(t) / 800) }),
	} {
		last := baseline.ErrorDB(signal[rows/2-1:rows-1], signal[rows/2:])
		for _, a := range []bank.Algorithm{bank.RFFCCG, bank.RFFCG, bank.Linear, bank.RFFKLMS, bank.RFFMC, bank.Control, bank.KLMS} {
			out := alone(t, bank.Config{Settings: bank.Settings{Algorithm: a}}, signal)
			assert.Less(t, baseline.ErrorDB(out[rows/2:], signal[rows/2:]), last+1, "%s with %s", name, a)
		}
	}
}

func TestTheGradientRulesDoNotDivergeFarFromTheCentre(t *testing.T) {
	const rows, horizon = 20_000, 4
	walk := floats.CumSum(make([]float64, rows), changed(white(rows, 1, 1), 1000, func(v float64) float64 { return v + 0.05 }))
	c := bank.Config{Horizon: horizon, FixedScale: true, Settings: bank.Settings{Algorithm: bank.RFFKLMS}}
	last := baseline.ErrorDB(walk[rows/2-horizon:rows-horizon], walk[rows/2:])
	assert.Less(t, baseline.ErrorDB(alone(t, c, walk)[rows/2:], walk[rows/2:]), last+4)
}

func TestPredictStillIgnoresImpulses(t *testing.T) {
	truth := live(8000, 1)
	damaged := synth.Damage{Impulses: 0.02}.Apply(truth, 1)
	plain := alone(t, bank.Config{Settings: bank.Settings{Plain: true}}, damaged)
	assert.Less(t, baseline.ErrorDB(alone(t, bank.Config{}, damaged)[2000:], truth[2000:]), baseline.ErrorDB(plain[2000:], truth[2000:])+0.1)
}
