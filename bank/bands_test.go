package bank_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

var small = bank.Settings{Algorithm: bank.Linear, Lags: 4}

func TestBandsHoldTheirShareOfHeavyTailedAndChangingSeries(t *testing.T) {
	const rows = 8000
	stormy, counts := synth.Noise{Sigma: 1}.Series(rows, 2), synth.Noise{Sigma: 3}.Series(rows, 3)
	for t := range stormy {
		stormy[t] *= math.Exp(3 * math.Sin(float64(t)/150))
		counts[t] = math.Round(counts[t] * counts[t])
	}
	// A disk is idle, but for bursts of work.
	bursts := synth.Noise{Sigma: 1}.Series(rows, 6)
	for t := range bursts {
		if t%211 < 10 || t%89 < 3 {
			bursts[t] *= 40
		}
	}
	signals := [][]float64{
		synth.PaperNoise.Series(rows, 1), stormy, counts, bursts, synth.HourlyLoad(rows, 4),
		changed(live(rows, 5), rows/2, func(v float64) float64 { return 50 + 20*v }),
	}
	in := synth.Interleave(signals...)
	for coverage, within := range map[float64]float64{0.5: 0.02, 0.8: 0.015, 0.99: 0.004} {
		for horizon, leeway := range map[int]float64{1: 1, 6: 2} {
			b := open(t, bank.Config{Channels: len(signals), Coverage: coverage, Horizon: horizon, Settings: small, Runtime: onCPU}, in)
			block := stepAll(t, b, in)
			for c := range signals {
				column := func(values []float32) []float32 { return columns(values, len(signals), c) }
				got := share(column(in), column(block.Lower), column(block.Upper))
				assert.InDelta(t, coverage, got, leeway*within, "series %d at horizon %d", c, horizon)
			}
		}
	}
}

// A band can hold its share and be useless, if it is now far too wide and now far too narrow.
func TestOnNormalNoiseTheBandAndTheDeviationAreThoseOfTheNoise(t *testing.T) {
	const rows, sigma, start = 8000, 7, 2000
	in := synth.Interleave(synth.Noise{Sigma: sigma}.Series(rows, 1))
	block := stepAll(t, open(t, bank.Config{Channels: 1, Coverage: 0.95, Settings: small, Runtime: onCPU}, in), in)
	var widths []float64
	for i := start; i < rows; i++ {
		widths = append(widths, float64(block.Upper[i]-block.Lower[i])/2)
	}
	mean, deviation := stat.MeanStdDev(widths, nil)
	assert.InEpsilon(t, 1.96*sigma, mean, 0.1)
	assert.Less(t, deviation, 0.25*mean)
	assert.InEpsilon(t, sigma, stat.Mean(synth.Channel(block.Deviations[start:], 1, 0), nil), 0.05)
	assert.InEpsilon(t, 1, stat.StdDev(synth.Channel(block.ZScores[start:], 1, 0), nil), 0.05)
}

func TestABandIsSetBeforeItsSamplesAndSurvivesGaps(t *testing.T) {
	const rows, cut, horizon = 900, 600, 4
	in := eventful(rows)
	c := bank.Config{Channels: 4, Coverage: 0.9, Horizon: horizon, Settings: small, Runtime: onCPU}
	want := stepAll(t, open(t, c, in), in)
	got := stepAll(t, open(t, c, in), slices.Concat(in[:4*cut], scaled(in[4*cut:], 9)))
	same := 4 * (cut + horizon)
	requireIdentical(t, want.Upper[:same], got.Upper[:same])
	assert.NotEqual(t, want.Upper[same]-want.Lower[same], got.Upper[same]-got.Lower[same])
	for i, v := range in {
		require.True(t, want.Lower[i] <= want.Out[i] && want.Out[i] <= want.Upper[i])
		require.Equal(t, math.IsNaN(float64(v)), math.IsNaN(float64(want.ZScores[i])))
	}
}

func TestACheckpointTakesOnAnotherCoverage(t *testing.T) {
	in := synth.Interleave(live(4000, 1))
	for _, before := range []float64{0, 0.99} {
		b := open(t, bank.Config{Channels: 1, Coverage: before, Settings: small, Runtime: onCPU}, in)
		step(t, b, in[:2000])
		block := stepAll(t, load(t, save(t, b), bank.LoadOptions{Runtime: onCPU, Coverage: 0.6}), in[2000:])
		assert.InDelta(t, 0.6, share(block.In, block.Lower, block.Upper), 0.02)
		requireIdentical(t, step(t, b, in[2000:]), block.Out)
	}
}

func TestMisplacedBandsAreRefused(t *testing.T) {
	for want, c := range map[string]bank.Config{
		"Coverage is 95; it is a share":   {Coverage: 95},
		"Coverage is NaN":                 {Coverage: math.NaN()},
		"the clean job takes no Coverage": {Coverage: 0.9, Job: bank.Clean},
	} {
		c.Channels = 1
		_, err := bank.New(c)
		assert.ErrorContains(t, err, want)
	}
	b, room := open(t, bank.Config{Channels: 1}, nil), make([]float32, 4)
	for want, block := range map[string]bank.Block{
		"keeps no bands":         {Lower: room[2:3]},
		"z-scores have 2 values": {ZScores: room[2:]},
		"share memory":           {Deviations: room[1:2]},
		"FreeRun sees no errors": {Deviations: room[2:3], FreeRun: true},
	} {
		block.In, block.Out = room[:1], room[1:2]
		assert.ErrorContains(t, b.StepBlock(t.Context(), block), want)
	}
}

func TestANewBandHoldsOrdinarySamples(t *testing.T) {
	var signals [][]float64
	for seed := range uint64(100) {
		signals = append(signals, synth.Noise{Sigma: 1}.Series(100, seed))
	}
	in := synth.Interleave(signals...)
	for _, window := range [][]float32{in, nil} {
		b := open(t, bank.Config{Channels: len(signals), Coverage: 0.99, Settings: small, Runtime: onCPU}, window)
		block := stepAll(t, b, in[:5*len(signals)])
		assert.Greater(t, share(block.In, block.Lower, block.Upper), 0.95)
	}
}

func TestABandFollowsTheTimeOfDay(t *testing.T) {
	const day, rows = 24, 4800
	noise := synth.Noise{Sigma: 1}.Series(rows, 1)
	for row := 9; row < rows; row += day {
		noise[row] *= 5
	}
	in := synth.Interleave(noise)
	b := open(t, bank.Config{Channels: 1, Coverage: 0.9, Settings: small, Runtime: onCPU}, in)
	require.NoError(t, b.SuggestSeasons([][]int{{day, 7 * day}}))
	block := stepAll(t, b, in)
	atNine := func(values []float32) []float32 { return columns(values[rows/2:], day, 9) }
	assert.InDelta(t, 0.9, share(atNine(in), atNine(block.Lower), atNine(block.Upper)), 0.1)
}

func TestOneIncidentDoesNotHideTheNextButALastingChangeIsFollowed(t *testing.T) {
	const rows, first, second = 1400, 800, 910
	noise := synth.Noise{Sigma: 1}.Series(rows, 1)
	series := func() []float64 { return tabulate(rows, func(row int) float64 { return daily(row) + noise[row] }) }
	spike, outage, louder := series(), series(), series()
	spike[first] += 100
	clear(outage[first : first+12])
	spike[second] += 15
	outage[second] += 15
	for row := first; row < rows; row++ {
		louder[row] += 300 * noise[row]
	}
	in := synth.Interleave(spike, outage, louder)
	for _, coverage := range []float64{0.99, 0.999} {
		block := stepAll(t, open(t, bank.Config{Channels: 3, Coverage: coverage, Settings: bank.Settings{Season: bank.Periods{24}}, Runtime: onCPU}, in), in)
		for c := range 2 {
			assert.Greater(t, in[3*second+c], block.Upper[3*second+c], c)
		}
		later := func(values []float32) []float32 { return columns(values[3*(first+60):], 3, 2) }
		assert.Greater(t, share(later(in), later(block.Lower), later(block.Upper)), 0.95)
	}
}
