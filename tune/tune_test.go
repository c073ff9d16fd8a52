package tune_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
	"github.com/rffbank/rffbank/tune"
)

var quick = tune.Options{Effort: 0.02}

func search(t *testing.T, c bank.Config, o tune.Options, channels ...[]float64) []tune.Choice {
	t.Helper()
	c.Channels = len(channels)
	choices, err := tune.Search(t.Context(), c, synth.Interleave(channels...), o)
	require.NoError(t, err)
	return choices
}

// output runs a bank whose one filter has the given settings.
func output(t *testing.T, c bank.Config, s bank.Settings, channels ...[]float64) []float64 {
	t.Helper()
	c.Channels, c.Settings = len(channels), s
	b, err := bank.New(c)
	require.NoError(t, err)
	defer b.Close()
	in, out := synth.Interleave(channels...), make([]float32, len(channels[0]))
	require.NoError(t, b.Calibrate(in[:min(len(in), 1000*len(channels))]))
	require.NoError(t, b.Step(t.Context(), in, out))
	return synth.Channel(out, 1, 0)
}

func white(n int, seed uint64) []float64 { return synth.Noise{Sigma: 1}.Series(n, seed) }

func TestGainHoldsOnLaterSamples(t *testing.T) {
	clean := synth.MackeyGlass(5000)
	for name, signal := range map[string][]float64{"clean": clean, "damaged": synth.Damage{Impulses: 0.02, Gaps: 0.005}.Apply(clean, 1)} {
		t.Run(name, func(t *testing.T) {
			choice := search(t, bank.Config{}, tune.Options{Effort: 0.05}, signal[:2500])[0]
			later := func(s bank.Settings) float64 {
				return baseline.ErrorDB(output(t, bank.Config{}, s, signal)[2500:], clean[2500:])
			}
			assert.Greater(t, later(bank.Settings{})-later(choice.Settings), 3.0)
			assert.Greater(t, choice.Gain, 2.0)
			assert.Positive(t, choice.Settings.Features)
			if name == "damaged" {
				assert.Positive(t, choice.Settings.Threshold, "repair must stay on")
			}
		})
	}
}

func TestLinearSignalGetsALinearFilterWithEnoughLags(t *testing.T) {
	echo := white(4000, 1)
	for i := 15; i < len(echo); i++ {
		echo[i] += 0.8 * echo[i-15]
	}
	choice := search(t, bank.Config{}, quick, echo)[0]
	assert.Equal(t, bank.Linear, choice.Settings.Algorithm)
	assert.Equal(t, 16, choice.Settings.Lags)
	assert.InDelta(t, -10*math.Log10(1-0.8*0.8), choice.Gain, 1)
}

func TestChangingSystemGetsAShortMemoryAtAnyDelay(t *testing.T) {
	const n = 4000
	input, noise := white(n, 1), white(n, 2)
	for _, delay := range []int{0, 20} {
		target := make([]float64, n)
		for i := range n - delay {
			target[i] = math.Cos(float64(i)/200)*input[i+delay] + 0.05*noise[i]
		}
		c := bank.Config{Filters: []bank.Filter{{Target: 0, Inputs: []int{1}}}, Delay: delay, Settings: bank.Settings{Plain: true}}
		choice := search(t, c, quick, target, input)[0]
		assert.LessOrEqual(t, choice.Settings.Forget, 0.97)
		assert.Greater(t, choice.Gain, 10.0)
	}
}

func TestCandidatesAreGivenUpOnlyForABetterFilter(t *testing.T) {
	const n = 4000
	input, near, far := white(n, 1), white(n, 2), white(n, 3)
	for i := 14; i < n; i++ {
		near[i] += input[i]
		far[i] += 3 * input[i-14]
	}
	for _, job := range []bank.Job{bank.Predict, bank.Cancel} {
		c := bank.Config{Job: job, Filters: []bank.Filter{{Target: 1, Inputs: []int{0}}, {Target: 2, Inputs: []int{0}}}}
		choices := search(t, c, tune.Options{Effort: 0.05}, input, near, far)
		assert.Equal(t, tune.Choice{Settings: bank.Settings{Algorithm: bank.RFFCCG}, Tuned: true}, choices[0], job)
		assert.Greater(t, choices[1].Settings.Lags, 14, job)
		assert.InDelta(t, 10, choices[1].Gain, 1, job)
	}
}

func TestCancelKeepsASlowWantedSignal(t *testing.T) {
	const n = 4000
	reference, wanted, mixed := white(n, 1), make([]float64, n), make([]float64, n)
	for i := range mixed {
		wanted[i] = math.Sin(float64(i) / 30)
		mixed[i] = wanted[i] + 3*reference[i]
	}
	c := bank.Config{Job: bank.Cancel, Filters: []bank.Filter{{Target: 0, Inputs: []int{1}}}}
	choice := search(t, c, quick, mixed, reference)[0]
	assert.Less(t, baseline.ErrorDB(output(t, c, choice.Settings, mixed, reference)[n/2:], wanted[n/2:]), -13.0)
}

func TestGivenSettingsAreHeld(t *testing.T) {
	signal := synth.MackeyGlass(1500)
	own := bank.Settings{Lags: 5, Bandwidth: 1.2345, Threshold: bank.Off}
	c := bank.Config{Settings: bank.Settings{Features: 50, Forget: 0.995, Ridge: bank.Off, Seed: 7}, Filters: []bank.Filter{{Settings: own}}}
	got := search(t, c, quick, signal)[0].Settings
	assert.Equal(t, bank.Settings{
		Algorithm: bank.RFFCCG, Features: 50, Lags: 5, Bandwidth: 1.2345, Forget: 0.995, Gamma: got.Gamma, Widening: 6, Ridge: bank.Off, Threshold: bank.Off, Seed: 7,
	}, got)

	damaged := synth.Damage{Impulses: 0.02}.Apply(signal, 1)
	assert.InDelta(t, 6, search(t, bank.Config{Job: bank.Clean}, quick, damaged)[0].Settings.Threshold, 0)
	got = search(t, bank.Config{Textbook: true}, quick, white(1500, 1))[0].Settings
	assert.Equal(t, []float64{bank.Off, bank.Off}, []float64{got.Ridge, got.Threshold})
	assert.Equal(t, bank.RFFCCG, got.Algorithm)
}

func TestFewFeaturesBoundTheLags(t *testing.T) {
	got := search(t, bank.Config{Settings: bank.Settings{Algorithm: bank.RFFCCG, Features: 10}}, quick, synth.MackeyGlass(1000))[0].Settings
	assert.Less(t, got.Lags, 10)
}

func TestEveryAlgorithmCanBeTuned(t *testing.T) {
	signal := synth.MackeyGlass(600)
	for _, algorithm := range bank.Algorithms() {
		t.Run(string(algorithm), func(t *testing.T) {
			given := bank.Settings{Algorithm: algorithm}
			choice := search(t, bank.Config{Settings: given}, quick, signal)[0]
			assert.Equal(t, algorithm, choice.Settings.Algorithm)
			errorOf := func(s bank.Settings) float64 {
				return baseline.ErrorDB(output(t, bank.Config{}, s, signal)[150:], signal[150:])
			}
			assert.Less(t, errorOf(choice.Settings), errorOf(given))
		})
	}
}

func TestClassifyKeepsOneLag(t *testing.T) {
	x, y, label := white(2000, 1), white(2000, 2), make([]float64, 2000)
	for i := range label {
		label[i] = math.Copysign(1, x[i]*y[i])
	}
	c := bank.Config{Job: bank.Classify, Filters: []bank.Filter{{Target: 0, Inputs: []int{1, 2}}}}
	choice := search(t, c, quick, label, x, y)[0]
	assert.Equal(t, bank.RFFCCG, choice.Settings.Algorithm)
	assert.Equal(t, 1, choice.Settings.Lags)
	assert.InDelta(t, bank.Off, choice.Settings.Threshold, 0)
	assert.Positive(t, choice.Gain)
}

func TestHardChannelsStopNothing(t *testing.T) {
	const n = 1200
	missing := slices.Repeat([]float64{math.NaN()}, n)
	ended := func(samples []float64) []float64 { return slices.Concat(samples, missing[len(samples):]) }
	ramp, huge := make([]float64, n), white(n, 2)
	for i := range ramp {
		ramp[i], huge[i] = float64(i), math.Copysign(math.MaxFloat32, huge[i])
	}
	choices := search(t, bank.Config{}, quick, missing, make([]float64, n), ended([]float64{1, 2, 4}), ended(synth.MackeyGlass(700)), ramp, huge)
	for i, choice := range choices {
		assert.Equal(t, i >= 3, choice.Tuned, "channel %d", i)
		assert.Less(t, math.Abs(choice.Gain), 121.0, "channel %d", i)
		output(t, bank.Config{}, choice.Settings, ramp)
	}
	assert.Equal(t, 64, choices[0].Settings.Features)
	assert.Greater(t, choices[3].Gain, 1.0)
	assert.False(t, search(t, bank.Config{}, quick, missing)[0].Tuned)
}

func TestResultIgnoresThreadsAndUnits(t *testing.T) {
	channels := [][]float64{synth.MackeyGlass(1000), synth.ECG(1000, 250, 1), synth.EEG(1000, 250, 1)}
	want := search(t, bank.Config{Runtime: bank.Runtime{Threads: 1}}, quick, channels...)
	for _, channel := range channels {
		for i := range channel {
			channel[i] /= 1 << 40
		}
	}
	assert.Equal(t, want, search(t, bank.Config{Runtime: bank.Runtime{Threads: 5}}, quick, channels...))
}

func TestProgressRisesToOne(t *testing.T) {
	var told []float64
	search(t, bank.Config{}, tune.Options{Effort: 0.01, Progress: func(done float64) { told = append(told, done) }}, white(500, 1))
	assert.True(t, slices.IsSorted(told))
	assert.InDelta(t, 1, told[len(told)-1], 0)
}

func TestSearchStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	last := 0.0
	_, err := tune.Search(ctx, bank.Config{Channels: 1}, synth.Interleave(synth.MackeyGlass(2000)), tune.Options{Progress: func(done float64) {
		last = done
		cancel()
	}})
	require.ErrorIs(t, err, context.Canceled)
	assert.Less(t, last, 0.1)
}

func TestBadArgumentsAreNamed(t *testing.T) {
	two := bank.Config{Channels: 2}
	for want, c := range map[string]struct {
		bank.Config
		tune.Options
		values int
	}{
		"Effort is NaN":   {two, tune.Options{Effort: math.NaN()}, 2},
		"Calibrate is -2": {two, tune.Options{Calibrate: -2}, 2},
		"have 3 values":   {two, quick, 3},
		"have 0 values":   {two, quick, 0},
		"Channels is 0":   {bank.Config{}, quick, 2},
		"Forget is 2":     {bank.Config{Channels: 2, Settings: bank.Settings{Forget: 2}}, quick, 2},
	} {
		_, err := tune.Search(t.Context(), c.Config, make([]float32, c.values), c.Options)
		assert.ErrorContains(t, err, want)
	}
}

func TestTapsAreKept(t *testing.T) {
	const period = 90
	samples := synth.Interleave(slices.Repeat(synth.Noise{Sigma: 1}.Series(period, 1), 20))
	c := bank.Config{Channels: 1, Filters: []bank.Filter{{Taps: []bank.Tap{{Lag: 1}, {Lag: period}}}}, Runtime: bank.Runtime{Backend: bank.CPU}}
	choices, err := tune.Search(t.Context(), c, samples, tune.Options{Effort: 0.1})
	require.NoError(t, err)
	// Only a filter that reads the sample of a period ago can be linear and exact.
	assert.Equal(t, bank.Linear, choices[0].Settings.Algorithm)
	assert.Greater(t, choices[0].Gain, 3.0)
}

func TestALongPathIsRefusedAsSuch(t *testing.T) {
	c := bank.Config{Job: bank.Cancel, Channels: 2, Filters: []bank.Filter{{Target: 0, Inputs: []int{1}}}, Settings: bank.Settings{Lags: 600}}
	_, err := tune.Search(t.Context(), c, make([]float32, 2000), tune.Options{})
	assert.ErrorContains(t, err, "a long path cannot be tuned")
}
