package bank_test

import (
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

// inMemory is a bank.Source that gives blocks of the same number of values.
type inMemory struct {
	all, rest []float32
	values    int
}

func (s *inMemory) Rewind() error {
	s.rest = s.all
	return nil
}

func (s *inMemory) Read() (bank.Block, error) {
	if len(s.rest) == 0 {
		return bank.Block{}, io.EOF
	}
	block := s.rest[:min(s.values, len(s.rest))]
	s.rest = s.rest[len(block):]
	return bank.Block{In: block}, nil
}

func offline(t *testing.T, b *bank.Bank, in []float32, blockRows int) (out []float32) {
	t.Helper()
	require.NoError(t, b.Offline(t.Context(), &inMemory{all: in, values: blockRows * b.Config().Channels}, func(block bank.Block) error {
		out = append(out, block.Out...)
		return nil
	}))
	return out
}

func TestOfflineCancelHasNoWarmUp(t *testing.T) {
	eeg, heart := brain(1), heartbeat()
	for name, c := range map[string]struct {
		leak []float64
		goal float64
	}{
		"none":     {make([]float64, leakRows), -60},
		"steady":   {convolved(heart, 1, 0.5), -28},
		"changing": {changed(heart, leakRows/3, func(v float64) float64 { return -v / 2 }), -22},
	} {
		in := synth.Interleave(sum(eeg, c.leak), heart)
		b := calibrated(t, cancelling(bank.Settings{}), in)
		out := synth.Channel(offline(t, b, in, 700), 1, 0)
		// What leaks into the first row is from before the recording.
		assert.Less(t, leftDB(out[1:500], eeg[1:500]), c.goal, name)
		assert.Less(t, lateDB(out, eeg), c.goal, name)
		assert.EqualValues(t, leakRows, b.Samples())
		load(t, save(t, b), bank.LoadOptions{Runtime: onCPU})
	}
}

func TestOfflineMainsIsGoneFromTheFirstRow(t *testing.T) {
	ecg := unit(synth.ECG(8000, 500, 1))
	in := synth.Interleave(sum(ecg, generate(len(ecg), func(t int) float64 { return 3 * math.Sin(2*math.Pi*50.2*float64(t)/500) })))
	b := open(t, bank.Config{Channels: 1, Job: bank.Cancel, Mains: 50, SampleRate: 500}, in)
	assert.Less(t, leftDB(synth.Channel(offline(t, b, in, 333), 1, 0)[:200], ecg[:200]), -28.0)
}

func TestOfflineCleanKeepsAStepAndObeysItsThreshold(t *testing.T) {
	truth := changed(white(5000, 0.1, 1), 3000, func(v float64) float64 { return v + 5 })
	damaged := slices.Clone(truth)
	damaged[0], damaged[2], damaged[4000] = math.NaN(), 9, -9
	in := synth.Interleave(damaged, damaged)
	c := bank.Config{Channels: 2, Job: bank.Clean, Filters: []bank.Filter{{Target: 1}, {Settings: bank.Settings{Threshold: bank.Off}}}}
	out := offline(t, open(t, c, in), in, 1000)
	assert.Equal(t, 3, countChanged(synth.Channel(out, 2, 0), damaged))
	assert.Less(t, baseline.ErrorDB(synth.Channel(out, 2, 0), truth), -45.0)
	assert.Equal(t, 1, countChanged(synth.Channel(out, 2, 1), damaged))
}

func TestOfflineResultsDoNotDependOnTheBlocks(t *testing.T) {
	in := eventful(1500)
	for _, name := range []string{"clean", "cancel", "delay", "mains"} {
		c := wirings(onCPU)[name]
		requireIdentical(t, offline(t, open(t, c, in), in, 1500), offline(t, open(t, c, in), in, 37))
	}
}

func TestOfflineRefusesAPredictionThatWouldHaveSeenItsSample(t *testing.T) {
	err := open(t, bank.Config{Channels: 1}, nil).Offline(t.Context(), &inMemory{}, nil)
	assert.ErrorContains(t, err, "own past cannot run offline")
}

// On a second pass a large candidate has seen the noise that it is judged on, and would win by repeating it.
func TestOfflineDoesNotFitTheNoiseOfAShortRecording(t *testing.T) {
	const rows, inputs = 100, 20
	signals := [][]float64{white(rows, 1, 0)}
	for k := range uint64(inputs) {
		signals = append(signals, white(rows, 1, 1+k))
	}
	in := synth.Interleave(signals...)
	c := bank.Config{Channels: 1 + inputs, Filters: []bank.Filter{{Target: 0, Inputs: backend.Consecutive(1, 1+inputs)}}, Runtime: onCPU}
	out := offline(t, open(t, c, in), in, rows)
	assert.Greater(t, errorDB(out, 0, signals[0], 0)-powerDB(signals[0]), -0.2)
}
