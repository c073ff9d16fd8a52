package main

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/synth"
)

// call returns a far end, and its echo with a little noise.
func call(delay, decay int) (far, microphone []float64) {
	const rows = 16_384
	far, microphone = synth.Speech(rows, 1), synth.Noise{Sigma: 0.01}.Series(rows, 2)
	floats.Add(microphone, synth.Echo(far, delay, decay, 3))
	return far, microphone
}

// echoLeft is the power of the second half of an output, but for its end, in dB of the microphone's.
func echoLeft(out, microphone []float64) float64 {
	from, to := len(out)/2, len(out)-1000
	return 10 * math.Log10(stat.Variance(out[from:to], nil)/stat.Variance(microphone[from:to], nil))
}

func TestCancelFindsThePathInAFile(t *testing.T) {
	sh := newShell(t)
	for _, test := range []struct {
		delay, decay int
		flags, says  string
	}{
		{1700, 40, "", `in subbands; latency 255 rows \(31.9 ms`},
		{3, 40, "", "lags 0 to"},
		{900, 10, "--lags 64", `lags 70\d to 9[56]\d,`},
		{25, 2, "", "arrive 25 rows .* so the filters read"},
		{-600, 10, "--offline", `lags -(79|80)\d to`},
	} {
		far, microphone := call(test.delay, test.decay)
		sh.save("in.npy", far, microphone)
		r := sh.try("cancel in.npy --ref 0 --sample-rate 8000 -o out.npy " + test.flags)
		require.Zero(t, r.code, r.stderr)
		assert.Regexp(t, test.says, r.stderr)
		out := sh.load("out.npy")[0]
		require.Len(t, out, len(far))
		assert.Less(t, echoLeft(out, microphone), -25.0, test)
	}
	assert.Contains(t, sh.try("cancel in.npy --ref 0 -o out.npy").stderr, "600 rows before its reference")
}

func TestASoundIsSurveyedToItsEnd(t *testing.T) {
	const surveyed, talk = 10 * 16_384, 32_768
	sh := newShell(t)
	far := synth.Speech(talk, 1)
	early, late, silence := synth.Echo(far, 1200, 10, 2), synth.Echo(far, 700, 10, 2), make([]float64, surveyed)
	for name, before := range map[string][2][]float64{
		"after a silence": {silence, silence},
		"after a jump":    {slices.Concat(far, silence[talk:]), slices.Concat(early, silence[talk:])},
	} {
		sh.save("in.npy", slices.Concat(before[0], far), slices.Concat(before[1], late))
		r := sh.try("cancel in.npy --ref 0 --sample-rate 8000 -o out.npy")
		require.Zero(t, r.code, r.stderr)
		assert.Less(t, echoLeft(sh.load("out.npy")[0][surveyed:], late), -20.0, name)
	}
}

func TestATriggerIsSeenOnAPipeWithALongPath(t *testing.T) {
	sh := newShell(t)
	far, microphone := call(500, 20)
	codes := make([]float64, len(far))
	for row := 1000; row < len(codes); row += 700 {
		copy(codes[row:], []float64{5, 5, 5})
	}
	in := bytes.NewReader(rawBytes(far, microphone, codes))
	r := sh.feed(t.Context(), in, "cancel - --width 3 --ref 0 --sample-rate 4000 --lags 1024 --mains 50 -o out.npy")
	require.Zero(t, r.code, r.stderr)
	assert.Contains(t, r.stderr, "trigger")
	assert.Equal(t, codes, sh.load("out.npy")[1])
}

func TestAPipeNamesTheLagsThatItNeeds(t *testing.T) {
	sh := newShell(t)
	far, microphone := call(500, 20)
	pipe := func(flags string) string {
		r := sh.feed(t.Context(), bytes.NewReader(rawBytes(far, microphone)), "cancel - --width 2 --ref 0 --sample-rate 4000 -o out.npy "+flags)
		require.Zero(t, r.code, r.stderr)
		return r.stderr
	}
	assert.Contains(t, pipe(""), "give --lags 1024")
	said := pipe("--lags 1024")
	assert.Contains(t, said, "latency 127 rows")
	assert.NotContains(t, said, "warning")
	assert.Less(t, echoLeft(sh.load("out.npy")[0], microphone), -25.0)
}

func TestTheSurveyLeavesOtherLeaksAlone(t *testing.T) {
	sh := newShell(t)
	const rows = 8192
	heart, brain := synth.ECG(rows, 256, 1), synth.EEG(rows, 256, 2)
	tone, popped := make([]float64, rows), slices.Clone(brain)
	for i := range tone {
		tone[i] = math.Sin(0.3 * float64(i))
	}
	pop := synth.EEG(rows, 256, 3)
	pop[3000], popped[3300] = 1e5, 1e5
	for name, channels := range map[string][][]float64{
		"unrelated": {heart, brain},
		"a heart":   {heart, floats.AddScaledTo(make([]float64, rows), brain, 100, synth.Echo(heart, 2, 1, 1))},
		"a tone":    {tone, floats.AddScaledTo(make([]float64, rows), brain, 100, synth.Echo(tone, 200, 1, 1))},
		"two leads": {heart, floats.AddScaledTo(make([]float64, rows), synth.Echo(heart, 0, 30, 1), -2, synth.Echo(heart, -20, 1, 1))},
		"two pops":  {pop, popped},
	} {
		sh.save("in.npy", channels...)
		r := sh.try("cancel in.npy --ref 0 -o out.npy")
		require.Zero(t, r.code, r.stderr)
		assert.NotContains(t, r.stderr, "path:", name)
		assert.NotContains(t, r.stderr, "before its reference", name)
	}
}
