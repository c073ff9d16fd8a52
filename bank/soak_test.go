package bank_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/synth"
)

var soakRows = flag.Int("soak", 300_000, "steps of each filter in TestSoak; make soak asks for 100 million")

func soakChannels() []conformance.HardChannel {
	looped := func(name string, signal []float64) conformance.HardChannel {
		return conformance.HardChannel{Name: name, Sample: func(t, _ int, _ float64) float64 { return signal[t%len(signal)] }}
	}
	const loop = 30_000
	return append([]conformance.HardChannel{
		{Name: "live", Sample: func(t, _ int, noise float64) float64 { return conformance.Live(t, noise) }},
		looped("chaos", synth.MackeyGlass(loop)), looped("ecg", synth.ECG(loop, 360, 1)), looped("eeg", synth.EEG(loop, 256, 1)),
		looped("impulsive", synth.Damage{Impulses: 0.02}.Apply(live(loop, 1), 1)),
	}, conformance.HardChannels...)
}

// The run is cut into ten spans. By the third every channel has learned, and stuck or faded if it is going
// to, and no later span may have a larger error.
func TestSoak(t *testing.T) {
	for _, algorithm := range []bank.Algorithm{bank.RFFCCG, bank.Kalman} {
		t.Run(string(algorithm), func(t *testing.T) { soak(t, algorithm) })
	}
}

func soak(t *testing.T, algorithm bank.Algorithm) {
	t.Helper()
	const spans, settled, block, slackDB = 10, 2, 1000, 1
	channels, rows := soakChannels(), *soakRows/(spans*block)*spans*block
	n, rng := len(channels), rand.New(rand.NewPCG(9, 9))
	b := open(t, bank.Config{Channels: n, Settings: bank.Settings{Algorithm: algorithm}, Runtime: onCPU}, nil)
	in, out, squares, peaks := make([]float32, block*n), make([]float32, block*n), make([]float64, n*spans), make([]float64, n)
	for at := 0; at < rows; at += block {
		for i := range in {
			in[i] = float32(channels[i%n].Sample(at+i/n, rows, rng.NormFloat64()))
		}
		if at == 0 {
			require.NoError(t, b.Calibrate(in))
		}
		require.NoError(t, b.Step(t.Context(), in, out))
		for i, y := range out {
			if y-y != 0 {
				t.Fatalf("%s gives %v at row %d", channels[i%n].Name, y, at+i/n)
			}
			if e := float64(in[i] - y); !math.IsNaN(e) {
				squares[i%n*spans+at/(rows/spans)] += e * e
				peaks[i%n] = max(peaks[i%n], math.Abs(float64(in[i])))
			}
		}
	}

	health, err := b.Health()
	require.NoError(t, err)
	for c, channel := range channels {
		// An error 80 dB below the peak is rounding, and free to wander.
		dB := squares[c*spans:][:spans]
		for k, sum := range dB {
			dB[k] = 10 * math.Log10(max(sum/float64(rows/spans), 1e-8*peaks[c]*peaks[c], 1e-30))
		}
		t.Logf("%-15s %6.1f dB, %+v", channel.Name, dB, health[c])
		assert.Zero(t, health[c].Resets, channel.Name)
		assert.LessOrEqual(t, slices.Max(dB[settled:]), dB[settled]+slackDB, channel.Name)
	}
}
