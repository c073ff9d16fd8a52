package twosided_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/twosided"
	"github.com/rffbank/rffbank/internal/synth"
)

const usualThreshold = 6

// passOver returns a pass whose calls give each of some lists of frames in turn, and then the last again.
func passOver(channels int, lists ...[]stage.Frame) stage.Pass {
	return func(_ context.Context, _ int64, visit func(*stage.Frame) error) error {
		frames := lists[0]
		if len(lists) > 1 {
			lists = lists[1:]
		}
		for _, f := range frames {
			f.Begin(channels)
			if err := visit(&f); err != nil {
				return err
			}
		}
		return nil
	}
}

// cleanFrames cleans every channel with the usual threshold.
func cleanFrames(t testing.TB, channels int, visit func(*stage.Frame) error, lists ...[]stage.Frame) error {
	thresholds := slices.Repeat([]float64{usualThreshold}, channels)
	return twosided.Offline(passOver(channels, lists...), thresholds, pick.All(channels), 2)(t.Context(), stage.AllRows, visit)
}

// cleanWith cleans one channel, which has a break between each two of its parts.
func cleanWith(t testing.TB, threshold float64, parts ...[]float64) (out, scores []float64) {
	var frames []stage.Frame
	for i, part := range parts {
		frames = append(frames, stage.Frame{In: synth.Interleave(part), AfterBreak: i > 0})
	}
	pass := twosided.Offline(passOver(1, frames), []float64{threshold}, []int{0}, 1)
	require.NoError(t, pass(t.Context(), stage.AllRows, func(f *stage.Frame) error {
		out, scores = append(out, synth.Channel(f.Out, 1, 0)...), append(scores, synth.Channel(f.Scores, 1, 0)...)
		return nil
	}))
	return out, scores
}

func clean(t testing.TB, signal []float64) []float64 {
	out, _ := cleanWith(t, usualThreshold, signal)
	return out
}

// changedRows returns those whose sample Clean does not write exactly as it was.
func changedRows(t *testing.T, signal []float64) []int {
	var rows []int
	for i, v := range clean(t, signal) {
		if v != float64(float32(signal[i])) {
			rows = append(rows, i)
		}
	}
	return rows
}

func generate(n int, sample func(i int) float64) []float64 {
	signal := make([]float64, n)
	for i := range signal {
		signal[i] = sample(i)
	}
	return signal
}

func noise(n int, seed uint64) []float64 { return synth.Noise{Sigma: 1}.Series(n, seed) }

// errorDB returns the mean square of out − truth, in dB of the truth's variance.
func errorDB(out, truth []float64) float64 {
	sum := 0.0
	for i := range out {
		sum += (out[i] - truth[i]) * (out[i] - truth[i])
	}
	return 10 * math.Log10(sum/float64(len(out))/stat.Variance(truth, nil)+1e-12)
}

// speech returns syllables at 16 kHz: a vowel, which is a train of pulses through two resonances, a hiss, and a pause.
func speech(n int, seed uint64) []float64 {
	white := noise(n, seed)
	signal := make([]float64, n)
	var resonances [2][2]float64
	phase := 0.0
	for i := range signal {
		syllable, along := float64(i/5000), float64(i%5000)/5000
		phase += (130 + 30*math.Sin(syllable+3*along)) / 16000
		v := 0.0
		if phase >= 1 {
			phase--
			v = math.Sin(math.Pi * min(along/0.6, 1))
		}
		for k, hertz := range []float64{500 + 200*math.Sin(syllable), 1700 + 500*math.Cos(2*syllable)} {
			r := &resonances[k]
			v += 1.94*math.Cos(2*math.Pi*hertz/16000)*r[0] - 0.94*r[1]
			r[0], r[1] = v, r[0]
		}
		signal[i] = v + 0.02*white[i]
		if along > 0.6 && along < 0.8 {
			signal[i] += math.Sin(math.Pi*(along-0.6)/0.2) * (white[i] - white[i-1]) / 2
		}
	}
	return signal
}
