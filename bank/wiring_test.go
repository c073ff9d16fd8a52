package bank_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

func lagsOf(channel int, lags ...int) (taps []bank.Tap) {
	for _, lag := range lags {
		taps = append(taps, bank.Tap{Channel: channel, Lag: lag})
	}
	return taps
}

func TestTapsThatSpellOutAWiringGiveItsBits(t *testing.T) {
	in, settings := eventful(1500), bank.Settings{Lags: 2, Features: 20, Forget: 0.99}
	outputs := run(t, bank.Config{Channels: 4, Settings: settings, Runtime: onCPU, Filters: []bank.Filter{
		{Target: 1}, {Target: 1, Taps: lagsOf(1, 2, 1)},
		{Inputs: []int{3, 2}}, {Inputs: []int{3}, Taps: lagsOf(2, 0, 1)},
	}}, in)
	requireIdentical(t, columns(outputs, 4, 0, 2), columns(outputs, 4, 1, 3))
}

func TestASeasonalTapPredictsWhatRecentLagsCannot(t *testing.T) {
	const rows, period = 9000, 700
	signal := slices.Repeat(synth.Noise{Sigma: 1}.Series(period, 1), rows/period)
	for _, horizon := range []int{1, 24} {
		out := run(t, bank.Config{Channels: 1, Horizon: horizon, Runtime: onCPU, Filters: []bank.Filter{
			{}, {Taps: lagsOf(0, horizon, period)},
		}}, synth.Interleave(signal))
		assert.Greater(t, errorDB(out, 0, signal, rows/2), -2.0)
		assert.Less(t, errorDB(out, 1, signal, rows/2), -30.0)
	}
}

func TestOwnPastAndInputsTogetherModelFeedback(t *testing.T) {
	const rows = 5000
	drive, response := synth.Noise{Sigma: 1}.Series(rows, 1), make([]float64, rows)
	for t := 2; t < rows; t++ {
		response[t] = 1.8*response[t-1] - 0.95*response[t-2] + 0.1*drive[t]
	}
	out := run(t, bank.Config{Channels: 2, Runtime: onCPU, Filters: []bank.Filter{
		{Inputs: []int{1}}, {}, {Inputs: []int{1}, Taps: lagsOf(0, 1, 2)},
	}}, synth.Interleave(response, drive))
	alone := min(errorDB(out, 0, response, rows/2), errorDB(out, 1, response, rows/2))
	assert.Less(t, errorDB(out, 2, response, rows/2), alone-20)
}

func TestImpossibleTapsAreRefused(t *testing.T) {
	many := make([]int, 513)
	for want, c := range map[string]bank.Config{
		"read channel 2; channels run": {Filters: []bank.Filter{{Taps: lagsOf(2, 1)}}},
		"at lag 0; it must be from 1":  {Filters: []bank.Filter{{Taps: lagsOf(0, 0)}}},
		"at lag -1; it must be from 0": {Filters: []bank.Filter{{Taps: lagsOf(1, -1)}}},
		"at lag 2; it must be from 3":  {Horizon: 3, Filters: []bank.Filter{{Taps: lagsOf(1, 2)}}},
		"at lag 65537":                 {Filters: []bank.Filter{{Taps: lagsOf(0, 65537)}}},
		"over 80001 samples in all":    {Filters: []bank.Filter{{Taps: append(lagsOf(0, 40_000), lagsOf(1, 40_000)...)}}},
		"hold a sample twice":          {Filters: []bank.Filter{{Inputs: []int{1}, Taps: lagsOf(1, 7)}}},
		"has 513 Taps":                 {Filters: []bank.Filter{{Taps: lagsOf(1, many...)}}},
		"read 513 samples":             {Settings: bank.Settings{Lags: 512}, Filters: []bank.Filter{{Inputs: []int{1}, Taps: lagsOf(0, 1)}}},
		"reads only other channels":    {Job: bank.Cancel, Filters: []bank.Filter{{Inputs: []int{1}, Taps: lagsOf(0, 1)}}},
		"which the classify job needs": {Job: bank.Classify, Filters: []bank.Filter{{Taps: lagsOf(0, 1)}}},
	} {
		c.Channels = 2
		_, err := bank.New(c)
		assert.ErrorContains(t, err, want)
	}
}

func TestASettingsErrorCarriesItsField(t *testing.T) {
	_, err := bank.New(bank.Config{Channels: 1, Filters: []bank.Filter{{Settings: bank.Settings{Features: 3}}}})
	var wrong *bank.SettingError
	require.ErrorAs(t, err, &wrong)
	assert.Equal(t, []string{"Features", "3"}, []string{wrong.Field, wrong.Value})
	assert.Equal(t, "<Features> is 3; 8 inputs need 9 for the linear terms alone, so raise it or lower <Lags>",
		wrong.Describe(func(field string) string { return "<" + field + ">" }))
}

func TestChannelsThatOneFilterReadsMustHaveOneLength(t *testing.T) {
	c := bank.Config{Channels: 4, Filters: []bank.Filter{{Inputs: []int{1}}, {Target: 2, Inputs: []int{3}}}, Runtime: onCPU}
	in, out := eventful(50), make([]float32, 2*50)
	b := open(t, c, in)
	assert.ErrorContains(t, b.StepBlock(t.Context(), bank.Block{In: in, Out: out, Lengths: []int{9, 9, 9, 8}}), "channels 2 and 3")
	require.NoError(t, b.StepBlock(t.Context(), bank.Block{In: in, Out: out, Lengths: []int{50, 50, 9, 9}}))
	requireIdentical(t, run(t, c, in)[:2*9], out[:2*9])
	assert.True(t, math.IsNaN(float64(out[2*9+1])))
}

// sparse returns a block of one row in which about the given share of the channels have a sample.
func sparse(channels int, share float64, rng *rand.Rand) bank.Block {
	block := bank.Block{In: make([]float32, channels), Out: make([]float32, channels), Lengths: make([]int, channels)}
	for c := range channels {
		block.In[c] = rng.Float32()
		if rng.Float64() < share {
			block.Lengths[c] = 1
		}
	}
	return block
}

func TestAWarmSparseStepAllocatesNothing(t *testing.T) {
	const channels = 300
	rng := rand.New(rand.NewPCG(1, 1))
	b := open(t, bank.Config{Channels: channels, Settings: bank.Settings{Features: 12}, Runtime: bank.Runtime{Backend: bank.CPU, Threads: 2}}, nil)
	blocks := []bank.Block{sparse(channels, 0.01, rng), sparse(channels, 0.5, rng), sparse(channels, 0.5, rng)}
	var err error
	// These steps take the channels through their first changes of units.
	assert.Zero(t, testing.AllocsPerRun(200, func() {
		for _, block := range blocks {
			err = b.StepBlock(t.Context(), block)
		}
	}))
	assert.NoError(t, err)
}
