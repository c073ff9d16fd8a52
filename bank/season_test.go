package bank_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

var dayAndWeek = bank.Settings{Season: bank.Periods{24, 168}}

func TestASeasonBeatsRecentLagsAndLastWeek(t *testing.T) {
	const rows, half = 6000, 3000
	demand := synth.HourlyLoad(rows, 1)
	lastWeek := baseline.ErrorDB(demand[half-168:rows-168], demand[half:])
	for horizon, lead := range map[int]float64{1: 7, 24: 1.5} {
		c := bank.Config{Channels: 1, Horizon: horizon, Filters: []bank.Filter{{}, {Settings: dayAndWeek}}, Runtime: onCPU}
		out := run(t, c, synth.Interleave(demand))
		assert.Less(t, errorDB(out, 1, demand, half), errorDB(out, 0, demand, half)-3, horizon)
		assert.Less(t, errorDB(out, 1, demand, half), lastWeek-lead, horizon)
	}
}

func TestASeasonalFilterKeepsItsModelThroughASlowDrift(t *testing.T) {
	demand := synth.HourlyLoad(7000, 1)
	for t := range demand {
		demand[t] += float64(t*t) / 1e5
	}
	in := synth.Interleave(demand, demand)
	b := open(t, bank.Config{Channels: 2, Filters: []bank.Filter{{}, {Target: 1, Settings: dayAndWeek}}, Runtime: onCPU}, in)
	step(t, b, in)
	health, err := b.Health()
	require.NoError(t, err)
	assert.Equal(t, []bank.Health{{Recalibrations: 2}, {}}, health)
}

func TestASeasonDoesNoHarmToAYoungSeriesThatHasNone(t *testing.T) {
	const channels, rows, half = 16, 300, 150
	var walks [][]float64
	for c := range uint64(channels) {
		steps := synth.Noise{Sigma: 1}.Series(rows, c)
		walks = append(walks, floats.CumSum(steps, steps))
	}
	out, loss := run(t, bank.Config{Channels: channels, Settings: dayAndWeek, Runtime: onCPU}, synth.Interleave(walks...)), 0.0
	for c, walk := range walks {
		loss += (errorDB(out, c, walk, half) - baseline.ErrorDB(walk[half-1:rows-1], walk[half:])) / channels
	}
	t.Logf("%.2f dB behind the last sample", loss)
	assert.Less(t, loss, 0.3)
}

// spring is a resonant, stiffening spring and the noise that drives it.
func spring(rows int, seed uint64) (drive, position []float64) {
	drive, position = synth.Noise{Sigma: 1}.Series(rows, seed), make([]float64, rows)
	for t := 2; t < rows; t++ {
		y := position[t-1]
		position[t] = 1.5*y - 0.9*position[t-2] - 0.15*y*y*y + 0.1*drive[t]
	}
	return drive, position
}

func TestAFeedbackModelRunsFree(t *testing.T) {
	const rows = 2000
	training := synth.Interleave(spring(12_000, 1))
	drive, position := spring(rows, 2)
	freeRun := func(s bank.Settings, targets []float64, blockRows int) []float32 {
		b := open(t, bank.Config{Channels: 2, Filters: []bank.Filter{{Target: 1, Inputs: []int{0}}}, Settings: s, Runtime: onCPU}, training)
		step(t, b, training)
		var out []float32
		for in := range slices.Chunk(synth.Interleave(drive, targets), 2*blockRows) {
			block := bank.Block{In: in, Out: make([]float32, len(in)/2), FreeRun: true}
			require.NoError(t, b.StepBlock(t.Context(), block))
			out = append(out, block.Out...)
		}
		return out
	}
	unknown := slices.Repeat([]float64{math.NaN()}, rows)
	out := freeRun(bank.Settings{Feedback: 2, Lags: 2}, unknown, rows)
	assert.Less(t, errorDB(out, 0, position, 200), powerDB(position)-30)
	requireIdentical(t, out, freeRun(bank.Settings{Feedback: 2, Lags: 2}, position, 77))

	linear := freeRun(bank.Settings{Feedback: 2, Lags: 2, Algorithm: bank.Linear}, unknown, rows)
	assert.Greater(t, errorDB(linear, 0, position, 200), errorDB(out, 0, position, 200)+15)
}

func TestMisplacedSeasonsAndFeedbackAreRefused(t *testing.T) {
	wired := []bank.Filter{{Inputs: []int{1}}}
	for want, c := range map[string]bank.Config{
		"a period is 1; it must be from 2": {Settings: bank.Settings{Season: bank.Periods{1}}},
		"a period is -24":                  {Settings: bank.Settings{Season: bank.Periods{-24}}},
		"a period is 40000":                {Settings: bank.Settings{Season: bank.Periods{40_000}}},
		"takes no Season":                  {Job: bank.Cancel, Filters: wired, Settings: dayAndWeek},
		"the cancel job takes no Feedback": {Job: bank.Cancel, Filters: wired, Settings: bank.Settings{Feedback: 1}},
		"is for a filter with inputs":      {Settings: bank.Settings{Feedback: 1}},
		"together read 520 samples":        {Filters: wired, Settings: bank.Settings{Feedback: 512}},
	} {
		c.Channels = 2
		_, err := bank.New(c)
		assert.ErrorContains(t, err, want)
	}
}
