package twosided_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/stage/twosided"
	"github.com/rffbank/rffbank/internal/synth"
)

// listOf returns a Source in memory.
func listOf(blocks ...twosided.Block) twosided.Source {
	return func(use func(twosided.Block) error) error {
		for _, block := range blocks {
			if err := use(block); err != nil {
				return err
			}
		}
		return nil
	}
}

// cleanWith cleans one channel as a single block.
func cleanWith(t testing.TB, signal []float64, options twosided.Options) (out, scores []float64) {
	options.Channels = 1
	source := listOf(twosided.Block{In: synth.Interleave(signal)})
	require.NoError(t, twosided.Clean(t.Context(), source, options, func(r twosided.Result) error {
		out = synth.Channel(r.Out, 1, 0)
		scores = synth.Channel(r.Scores, 1, 0)
		return nil
	}))
	return out, scores
}

func clean(t testing.TB, signal []float64) []float64 {
	out, _ := cleanWith(t, signal, twosided.Options{})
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
