package bank_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

// stepAll returns a block with every result that a bank with a Coverage gives.
func stepAll(t testing.TB, b *bank.Bank, in []float32) bank.Block {
	t.Helper()
	c := b.Config()
	room := func() []float32 { return make([]float32, len(in)/c.Channels*len(c.Filters)) }
	block := bank.Block{In: in, Out: room(), Deviations: room(), ZScores: room(), Lower: room(), Upper: room()}
	require.NoError(t, b.StepBlock(t.Context(), block))
	return block
}

func checkForecast(t *testing.T, runtime bank.Runtime, rows int) {
	in := eventful(rows)
	for _, name := range []string{"predict", "horizon", "season"} {
		c := wirings(runtime)[name]
		c.Coverage = 0.9
		b, known := open(t, c, in), 4*max(c.Horizon, 1)
		for part := range slices.Chunk(in, 4*60) {
			before := save(t, b)
			f, err := b.Forecast(t.Context(), 12)
			require.NoError(t, err)
			require.True(t, bytes.Equal(before, save(t, b)), name)
			next := stepAll(t, b, part)
			requireIdentical(t, next.Out[:known], f.Out[:known])
			requireIdentical(t, next.Lower[:known], f.Lower[:known])
			requireIdentical(t, next.Upper[:known], f.Upper[:known])
		}
	}
}

func TestAForecastStartsWithTheNextPredictionAndMovesNothing(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r bank.Runtime) { checkForecast(t, r, 1600) })
}

// A new filter's first misses teach it to fall back where it is far from the last sample, as these forecasts soon are.
func TestAForecastOfAToneIsNotFlattenedToTheLastSample(t *testing.T) {
	const channels, rows, ahead = 8, 2000, 60
	var signals [][]float64
	for c := range uint64(channels) {
		signal := synth.Noise{Sigma: 0.001}.Series(rows+ahead, c)
		for t := range signal {
			signal[t] += math.Sin(float64(t)/float64(3+c) + float64(c))
		}
		signals = append(signals, signal)
	}
	in := synth.Interleave(signals...)
	past := in[:channels*rows]
	b := open(t, bank.Config{Channels: channels, Runtime: onCPU}, past)
	step(t, b, past)
	before := save(t, b)
	f, err := b.Forecast(t.Context(), ahead)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(before, save(t, b)))
	for c, signal := range signals {
		// The last sample would give 0 dB or more.
		assert.Less(t, errorDB(f.Out, c, signal[rows:], 0), powerDB(signal)-10, c)
	}
	unchecked := open(t, bank.Config{Channels: channels, Settings: bank.Settings{Plain: true, Widening: 6}, Runtime: onCPU}, past)
	step(t, unchecked, past)
	own, err := unchecked.Forecast(t.Context(), ahead)
	require.NoError(t, err)
	requireIdentical(t, own.Out, f.Out)

	free := bank.Block{In: make([]float32, channels*ahead), Out: make([]float32, channels*ahead), FreeRun: true}
	require.NoError(t, b.StepBlock(t.Context(), free))
	requireIdentical(t, f.Out, free.Out)
}

// share is that of the samples which lie within their bounds.
func share(samples, lower, upper []float32) float64 {
	inside := 0
	for i, v := range samples {
		if lower[i] <= v && v <= upper[i] {
			inside++
		}
	}
	return float64(inside) / float64(len(samples))
}

func TestADaysForecastBeatsTheDayBeforeAndStaysInItsBand(t *testing.T) {
	const day, rows, start = 24, 6000, 3000
	demand := synth.HourlyLoad(rows, 2)
	in := synth.Interleave(demand)
	b := open(t, bank.Config{Channels: 1, Settings: dayAndWeek, Coverage: 0.8, Runtime: onCPU}, in)
	step(t, b, in[:start])
	var all bank.Forecast
	for today := range slices.Chunk(in[start:], day) {
		f, err := b.Forecast(t.Context(), day)
		require.NoError(t, err)
		all = bank.Forecast{Out: append(all.Out, f.Out...), Lower: append(all.Lower, f.Lower...), Upper: append(all.Upper, f.Upper...)}
		step(t, b, today)
	}
	assert.Less(t, errorDB(all.Out, 0, demand[start:], 0), baseline.ErrorDB(demand[start-day:rows-day], demand[start:])-8)
	assert.InDelta(t, 0.8, share(in[start:], all.Lower, all.Upper), 0.07)
}

func TestALongForecastStaysFinite(t *testing.T) {
	in := eventful(600)
	for name, c := range wirings(onCPU) {
		c.Filters, c.Delay, c.Feedback, c.Job, c.Mains, c.Coverage = nil, 0, 0, bank.Predict, 0, 0.99
		b := open(t, c, in)
		step(t, b, in)
		f, err := b.Forecast(t.Context(), 3000)
		require.NoError(t, err)
		notFinite := func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }
		assert.Equal(t, -1, slices.IndexFunc(slices.Concat(f.Out, f.Lower, f.Upper), notFinite), name)
	}
}

func TestImpossibleForecastsAreRefused(t *testing.T) {
	for name, want := range map[string]string{"clean": "makes no forecast", "feedback": "FreeRun"} {
		_, err := open(t, wirings(onCPU)[name], nil).Forecast(t.Context(), 1)
		assert.ErrorContains(t, err, want)
	}
	for _, rows := range []int{0, -1, math.MaxInt32} {
		_, err := open(t, bank.Config{Channels: 1}, nil).Forecast(t.Context(), rows)
		assert.ErrorContains(t, err, "it must be from 1")
	}
}
