package bank_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

// leakRows is about three minutes at 128 Hz.
const leakRows = 24_000

func generate(rows int, sample func(t int) float64) []float64 {
	signal := make([]float64, rows)
	for t := range signal {
		signal[t] = sample(t)
	}
	return signal
}

func white(rows int, sigma float64, seed uint64) []float64 {
	return synth.Noise{Sigma: sigma}.Series(rows, seed)
}

func unit(signal []float64) []float64 {
	mean, deviation := stat.MeanStdDev(signal, nil)
	return changed(signal, 0, func(v float64) float64 { return (v - mean) / deviation })
}

func sum(a, b []float64) []float64 { return floats.AddTo(make([]float64, len(a)), a, b) }

// convolved passes a signal through a path, whose element k is its gain at lag k.
func convolved(signal []float64, path ...float64) []float64 {
	return generate(len(signal), func(t int) (v float64) {
		for k, gain := range path[:min(len(path), t+1)] {
			v += gain * signal[t-k]
		}
		return v
	})
}

// cancelling is a bank whose channel 0 is the target, and whose channel 1 is the reference.
func cancelling(s bank.Settings) bank.Config {
	return bank.Config{Channels: 2, Job: bank.Cancel, Settings: s, Filters: []bank.Filter{{Inputs: []int{1}}}, Runtime: onCPU}
}

// calibrated returns a bank that has taken its units from the first 1000 rows, as the command's does.
func calibrated(t testing.TB, c bank.Config, in []float32) *bank.Bank {
	t.Helper()
	b := open(t, c, nil)
	require.NoError(t, b.Calibrate(in[:1000*c.Channels]))
	return b
}

func cancel(t *testing.T, s bank.Settings, target, reference []float64) ([]float64, *bank.Bank) {
	t.Helper()
	in := synth.Interleave(target, reference)
	b := calibrated(t, cancelling(s), in)
	return synth.Channel(step(t, b, in), 1, 0), b
}

// leftDB is the variance of what differs from the wanted signal. An offset is no error.
func leftDB(out, wanted []float64) float64 {
	return 10 * math.Log10(stat.Variance(floats.SubTo(make([]float64, len(out)), out, wanted), nil))
}

func lateDB(out, wanted []float64) float64 { return leftDB(out[len(out)/2:], wanted[len(out)/2:]) }

// regressed is the target less its regression on the reference, over the whole recording.
func regressed(target, reference []float64) []float64 {
	_, slope := stat.LinearRegression(reference, target, nil, false)
	return floats.AddScaledTo(make([]float64, len(target)), target, -slope, reference)
}

func chosen(t *testing.T, b *bank.Bank) bank.Chosen {
	t.Helper()
	all, err := b.Chosen()
	require.NoError(t, err)
	return all[0]
}

func heartbeat() []float64        { return unit(synth.ECG(leakRows, 128, 2)) }
func brain(seed uint64) []float64 { return unit(synth.EEG(leakRows, 128, seed)) }

// speech is voiced syllables, of which one in four is a pause, over a faint hiss.
func speech(rows int, seed uint64) []float64 {
	const syllable = 2500
	hiss, loudness := white(rows, 1, seed), white(rows/syllable+1, 1, seed+1)
	var last, earlier float64
	return unit(generate(rows, func(t int) float64 {
		k, drive := t/syllable, 0.1*hiss[t]
		if t%(90+7*(k%5)) == 0 {
			drive += 3
		}
		last, earlier = drive+1.8*math.Cos(0.3+0.1*float64(k%4))*last-0.81*earlier, last
		size := math.Pow(math.Sin(math.Pi*float64(t)/syllable), 2) * (0.5 + math.Abs(loudness[k]))
		if (k+int(seed))%4 == 1 {
			size = 0
		}
		return size*last + 1e-3*hiss[t]
	}))
}

func TestCancelLeavesAChannelThatTheReferenceDoesNotExplain(t *testing.T) {
	eeg := brain(1)
	for name, reference := range map[string][]float64{
		"heart": heartbeat(), "eyes": brain(2), "speech": speech(leakRows, 3),
		"ramp": sum(generate(leakRows, func(t int) float64 { return float64(t) / leakRows }), white(leakRows, 1e-3, 4)),
	} {
		out, b := cancel(t, bank.Settings{}, eeg, reference)
		assert.Less(t, lateDB(out, eeg), -30.0, name)
		assert.Less(t, floats.Norm(out, math.Inf(1)), 1.2*floats.Norm(eeg, math.Inf(1)), name)
		assert.True(t, chosen(t, b).Nothing, name)
	}
}

func TestCancelFindsEachKindOfLeak(t *testing.T) {
	eeg, heart := brain(1), heartbeat()
	for _, c := range []struct {
		name      string
		leak      []float64
		goal      float64
		algorithm bank.Algorithm
		lags      int
	}{
		{"plain", heart, -38, bank.Linear, 1},
		{"delayed", convolved(heart, 0, 0, 0, 1, 0, -0.4), -30, bank.Linear, 8},
		{"saturating", changed(heart, 0, func(v float64) float64 { return 7 * math.Tanh(v/3) }), -28, bank.RFFCCG, 1},
		{"changing", changed(heart, leakRows/3, func(v float64) float64 { return -v / 2 }), -25, bank.Linear, 1},
	} {
		out, b := cancel(t, bank.Settings{}, sum(eeg, c.leak), heart)
		assert.Less(t, lateDB(out, eeg), c.goal, c.name)
		assert.Equal(t, c.algorithm, chosen(t, b).Settings.Algorithm, c.name)
		assert.Equal(t, c.lags, chosen(t, b).Settings.Lags, c.name)
	}
}

func TestCancelBeatsARegressionUnderASlowDrift(t *testing.T) {
	steps := white(leakRows, 0.3, 5)
	wanted, heart := sum(brain(1), floats.CumSum(steps, steps)), heartbeat()
	mixed := sum(wanted, heart)
	out, _ := cancel(t, bank.Settings{}, mixed, heart)
	assert.Less(t, lateDB(out, wanted), min(lateDB(regressed(mixed, heart), wanted)-3, -30))
}

func TestCancelIsNotMisledByAReferencesOwnNoise(t *testing.T) {
	blinks := unit(convolved(brain(2), slices.Repeat([]float64{1}, 30)...))
	eeg, reference := brain(1), sum(blinks, white(leakRows, 0.1, 3))
	mixed := floats.AddScaledTo(make([]float64, leakRows), eeg, 3, blinks)
	out, _ := cancel(t, bank.Settings{}, mixed, reference)
	assert.Less(t, lateDB(out, eeg), lateDB(regressed(mixed, reference), eeg))
}

func TestAReferencesOwnWanderStaysOutOfTheOutput(t *testing.T) {
	eeg, heart, steps := brain(1), heartbeat(), white(leakRows, 0.1, 5)
	mixed := floats.AddScaledTo(make([]float64, leakRows), eeg, 0.7, heart)
	for name, wander := range map[string][]float64{
		"drift":  floats.CumSum(steps, steps),
		"breath": generate(leakRows, func(t int) float64 { return 2 * math.Sin(float64(t)/85) }),
		"ramp":   generate(leakRows, func(t int) float64 { return float64(t) / 200 }),
	} {
		reference := sum(heart, wander)
		out, _ := cancel(t, bank.Settings{}, mixed, reference)
		assert.Less(t, lateDB(out, eeg), lateDB(regressed(mixed, reference), eeg)-4, name)
	}
}

func TestCancelKeepsTheOffset(t *testing.T) {
	heart := changed(heartbeat(), 0, func(v float64) float64 { return v + 300 })
	mixed := changed(sum(brain(1), heart), 0, func(v float64) float64 { return v + 500 })
	out, _ := cancel(t, bank.Settings{}, mixed, heart)
	assert.InDelta(t, stat.Mean(mixed, nil), stat.Mean(out, nil), 0.2)
}

func TestChangingCandidateMakesNoClick(t *testing.T) {
	hum := generate(leakRows, func(t int) float64 { return math.Sin(float64(t) / 40) })
	wanted := white(leakRows, 1, 1)
	// The leak fades in, so that at some row a candidate takes over from doing nothing.
	mixed := sum(wanted, generate(leakRows, func(t int) float64 { return hum[t] * float64(t) / leakRows }))
	out, b := cancel(t, bank.Settings{}, mixed, hum)
	require.False(t, chosen(t, b).Nothing)
	taken := floats.SubTo(make([]float64, leakRows), mixed, out)[1000:]
	assert.Less(t, floats.Distance(taken[1:], taken[:len(taken)-1], math.Inf(1)), 2.0/40)
}

func TestACorruptSampleInAReferenceDoesNoLastingHarm(t *testing.T) {
	eeg, heart := brain(1), heartbeat()
	mixed := sum(eeg, convolved(heart, 1, 0.5))
	sound, _ := cancel(t, bank.Settings{}, mixed, heart)
	for _, size := range []float64{50, 1e4, -1e30} {
		corrupt := slices.Clone(heart)
		corrupt[0], corrupt[500], corrupt[9000] = size, size, size
		out, _ := cancel(t, bank.Settings{}, mixed, corrupt)
		assert.Less(t, lateDB(out, eeg), lateDB(sound, eeg)+2, size)
		assert.Less(t, floats.Distance(out[8000:], sound[8000:], math.Inf(1)), floats.Max(heart), size)
		assert.InDelta(t, stat.Mean(sound, nil), stat.Mean(out, nil), 0.3, size)
	}
}

func TestAChangeOfUnitsKeepsTheModel(t *testing.T) {
	const at = leakRows / 2
	wanted, reference := white(leakRows, 0.01, 1), brain(2)
	for name, change := range map[string]struct{ gain, targetLevel, referenceLevel, goal float64 }{
		"louder": {100, 0, 0, -45}, "the target's level": {1, 500, 0, -45}, "both levels": {1, 0, 200, -45},
		// The least error in the weights, times the old level, is now as large as the wanted signal.
		"far quieter": {1e-4, 0, 0, -30},
	} {
		x := changed(reference, at, func(v float64) float64 { return change.gain*v + change.referenceLevel })
		s := changed(wanted, at, func(v float64) float64 { return change.gain*v + change.targetLevel })
		out, b := cancel(t, bank.Settings{}, sum(s, convolved(x, 0.8, -0.3)), x)
		health, err := b.Health()
		require.NoError(t, err)
		assert.Positive(t, health[0].Recalibrations, name)
		// The wanted signal is at −40 dB, and these rows hold the recalibration.
		assert.Less(t, leftDB(out[at+300:at+2500], s[at+300:at+2500])-20*math.Log10(change.gain), change.goal, name)
	}
}

func TestAReferenceThatPausesOrTurnsLoudCausesNoBurst(t *testing.T) {
	for name, reference := range map[string][]float64{
		"speech":     speech(leakRows, 1),
		"turns loud": changed(white(leakRows, 1e-3, 2), 6000, func(v float64) float64 { return 1000 * v }),
		"wakes":      slices.Concat(make([]float64, 6000), white(leakRows-6000, 1, 2)),
	} {
		wanted := white(leakRows, 0.3, 7)
		mixed := sum(wanted, convolved(reference, 0, 0.6, 0.3, -0.2))
		out, b := cancel(t, bank.Settings{}, mixed, reference)
		assert.Less(t, floats.Norm(out, math.Inf(1)), 1.2*floats.Norm(mixed, math.Inf(1)), name)
		assert.Less(t, lateDB(out, wanted), -30.0, name)
		health, err := b.Health()
		require.NoError(t, err)
		assert.LessOrEqual(t, health[0].Recalibrations, 4, name)
	}
}

func TestASecondTalkerDoesNotUndoTheEchoPath(t *testing.T) {
	const rows = 60_000
	far, path := speech(rows, 1), white(48, 0.3, 2)
	for k := range path {
		path[k] *= math.Exp(-float64(k) / 12)
	}
	echo, noise := unit(convolved(far, path...)), white(rows, 0.01, 3)
	alone, _ := cancel(t, bank.Settings{Lags: 48}, sum(echo, noise), far)
	assert.Less(t, lateDB(alone, noise), -48.0)
	near := sum(noise, slices.Concat(make([]float64, rows/2), speech(rows/2+700, 6)[700:]))
	both, _ := cancel(t, bank.Settings{Lags: 48}, sum(echo, near), far)
	assert.Less(t, lateDB(both, near), -48.0)
}

func TestAGivenSettingBindsEveryCandidate(t *testing.T) {
	heart := heartbeat()[:6000]
	mixed := sum(white(len(heart), 0.1, 1), heart)
	for _, given := range []bank.Settings{
		{Lags: 3}, {Forget: 0.99}, {Features: 40, Gamma: 2}, {Algorithm: bank.RFFKLMS, Rate: 0.05}, {Algorithm: bank.QKRLS, Lags: 1},
		{Algorithm: bank.RFFMC, Features: 1100},
	} {
		out, b := cancel(t, given, mixed, heart)
		assert.Less(t, leftDB(out[3000:], mixed[3000:]), 1.0, "%+v", given)
		got := chosen(t, b)
		require.False(t, got.Nothing, "%+v", given)
		for _, pair := range [][2]float64{
			{float64(given.Lags), float64(got.Settings.Lags)}, {float64(given.Features), float64(got.Settings.Features)},
			{given.Forget, got.Settings.Forget}, {given.Gamma, got.Settings.Gamma}, {given.Rate, got.Settings.Rate},
		} {
			assert.True(t, pair[0] == 0 || pair[0] == pair[1], "%+v became %+v", given, got.Settings)
		}
		assert.True(t, given.Algorithm == "" || given.Algorithm == got.Settings.Algorithm)
	}
}

// Between the beats, a short memory wins by following the target's own wander.
func TestIdentifyIsNotLedAstrayByTheQuietBetweenEvents(t *testing.T) {
	heart := unit(synth.ECG(leakRows, 1000, 2))
	target := generate(leakRows, func(t int) float64 { return heart[t]*(1-heart[t]/3) + 0.3*math.Sin(float64(t)/150) })
	input := sum(heart, white(leakRows, 0.03, 4))
	in := synth.Interleave(target, input)
	c := bank.Config{Channels: 2, Filters: []bank.Filter{{Inputs: []int{1}}}, Runtime: onCPU}
	out := synth.Channel(step(t, calibrated(t, c, in), in), 1, 0)
	assert.Less(t, lateDB(out, target), lateDB(regressed(target, input), make([]float64, leakRows))-3)
}

func TestIdentifyFollowsAFadingLinkAndGivesTheMeanOfNoise(t *testing.T) {
	const rows = 8000
	sent := white(rows, 1, 1)
	received := generate(rows, func(t int) float64 {
		return 40 + math.Sin(float64(t)/150)*sent[t] + math.Cos(float64(t)/230)*sent[max(t-2, 0)]
	})
	c := bank.Config{Channels: 3, Filters: []bank.Filter{{Target: 1, Inputs: []int{0}}, {Target: 2, Inputs: []int{0}}}, Runtime: onCPU}
	in := synth.Interleave(sent, sum(received, white(rows, 0.1, 2)), changed(white(rows, 1, 3), 0, func(v float64) float64 { return v - 7 }))
	b := calibrated(t, c, in)
	out := step(t, b, in)
	assert.Less(t, errorDB(out, 0, received, 1000), -15.0)
	assert.Less(t, errorDB(out, 1, slices.Repeat([]float64{-7}, rows), 2000), -27.0)
	all, err := b.Chosen()
	require.NoError(t, err)
	assert.Less(t, all[0].Settings.Forget, 0.99)
}

func TestMainsIsRemovedWithAndWithoutAReference(t *testing.T) {
	const rows, rate = 15_000, 500
	ecg, reference := unit(synth.ECG(rows, rate, 1)), unit(synth.EEG(rows, rate, 2))
	hum := generate(rows, func(t int) float64 {
		phase := 2 * math.Pi * (50*float64(t)/rate + 0.25*math.Cos(float64(t)/rate/5))
		return 3*math.Sin(phase) + math.Sin(3*phase)
	})
	c := bank.Config{Channels: 1, Job: bank.Cancel, Mains: 50, SampleRate: rate, Runtime: onCPU}
	assert.Less(t, lateDB(synth.Channel(run(t, c, synth.Interleave(sum(ecg, hum))), 1, 0), ecg), -30.0)
	c.Channels, c.Filters = 2, []bank.Filter{{Inputs: []int{1}}}
	assert.Less(t, lateDB(synth.Channel(run(t, c, synth.Interleave(sum(sum(ecg, hum), reference), sum(reference, hum))), 1, 0), ecg), -25.0)

	for want, change := range map[string]func(*bank.Config){
		"Mains needs the SampleRate":     func(c *bank.Config) { c.SampleRate = 0 },
		"under 40":                       func(c *bank.Config) { c.SampleRate = 80 },
		"the predict job takes no Mains": func(c *bank.Config) { c.Job = bank.Predict },
		"some have none":                 func(c *bank.Config) { c.Filters = []bank.Filter{{Inputs: []int{1}}, {Target: 1}} },
	} {
		wrong := c
		change(&wrong)
		_, err := bank.New(wrong)
		assert.ErrorContains(t, err, want)
	}
}
