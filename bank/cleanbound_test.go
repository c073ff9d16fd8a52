package bank_test

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

// cleanWithHindsight steps blocks of so many rows, and shows each the rows that follow. It saves and loads between them.
func cleanWithHindsight(t *testing.T, channels int, in []float32, blockRows int, resumes bool) []float32 {
	t.Helper()
	b, out := calibrated(t, bank.Config{Job: bank.Clean, Channels: channels, Runtime: onCPU}, in), make([]float32, len(in))
	for from := 0; from < len(in); from += blockRows * channels {
		to := min(from+blockRows*channels, len(in))
		next := in[to:min(to+b.Lookahead()*channels, len(in))]
		require.NoError(t, b.StepBlock(t.Context(), bank.Block{In: in[from:to], Out: out[from:to], Next: next}))
		if resumes {
			b = load(t, save(t, b), bank.LoadOptions{Runtime: onCPU})
		}
	}
	return out
}

func TestHindsightKeepsWhatIsReal(t *testing.T) {
	const rows, onset = 4000, 2500
	noise := white(rows, 1, 1)
	ricker := func(u float64) float64 { return (1 - u*u) * math.Exp(-u*u/2) }
	for name, added := range map[string]func(t int) float64{
		"a step":             func(t int) float64 { return 50 * float64(t/onset) },
		"held readings":      func(t int) float64 { return 100*noise[t/50] - noise[t] },
		"an onset":           func(t int) float64 { return 300 * math.Sin(float64(max(t-onset, 0))/4) },
		"noise after a lull": func(t int) float64 { return 1000 * noise[rows-1-t] * float64(t/onset) },
		"a pulse of 4 rows":  func(t int) float64 { return 50 * float64(t/onset-t/(onset+4)) },
		"action potentials":  func(t int) float64 { return -14 * ricker((math.Mod(float64(t), 1200.4)-1100)/2.2) },
	} {
		signal := sum(noise, generate(rows, added))
		require.Positive(t, countChanged(clean(t, signal), signal), "%s is cut without hindsight", name)
		out := cleanWithHindsight(t, 1, synth.Interleave(signal), rows, false)
		assert.Zero(t, countChanged(synth.Channel(out, 1, 0), signal), name)
	}
}

func TestAWaveThatRecursInTheCalibrationRowsIsKeptFromTheStart(t *testing.T) {
	signal := sum(white(2000, 0.01, 1), generate(2000, func(t int) float64 {
		return map[int]float64{50: 0.7, 51: 1, 52: 0.55, 53: 0.2, 54: -0.1}[t%100] + 0.1*math.Sin(float64(t)/5)
	}))
	assert.Zero(t, countChanged(synth.Channel(cleanWithHindsight(t, 1, synth.Interleave(signal), 2000, false), 1, 0), signal))
}

func TestHindsightTakesImpulsesAndBursts(t *testing.T) {
	truth := unit(synth.EEG(4000, 1000, 1))
	damaged := slices.Clone(truth)
	for at, sizes := range map[int][]float64{1500: {-8}, 2000: {20, 25, 22}, 3000: {30, -28, -25, 33}, 3999: {15}} {
		for k, size := range sizes {
			damaged[at+k] += size
		}
	}
	assert.InDeltaSlice(t, truth, synth.Channel(cleanWithHindsight(t, 1, synth.Interleave(damaged), 4000, false), 1, 0), 0.5)
}

func TestHindsightGivesTheSameBitsHoweverItIsFed(t *testing.T) {
	in := hostile(rand.New(rand.NewPCG(1, 1)), 1300, 3)
	want := cleanWithHindsight(t, 3, in, 1300, false)
	requireIdentical(t, want, cleanWithHindsight(t, 3, in, 1, false))
	requireIdentical(t, want, cleanWithHindsight(t, 3, in, 7, true))
}

// hostile returns channels that go through lulls, zeros, jumps in gain and level, held readings, gaps and bursts together.
func hostile(rng *rand.Rand, rows, channels int) []float32 {
	in := make([]float32, 0, rows*channels)
	var kind, left int
	var gain, level float64
	for row := range rows {
		if left--; left <= 0 {
			kind, left, gain = rng.IntN(7), 1+rng.IntN(1<<rng.IntN(11)), math.Pow(10, 3*rng.NormFloat64())
			if rng.IntN(4) == 0 {
				level = gain * rng.NormFloat64()
			}
		}
		for c := range channels {
			tone := math.Sin(float64(row) / float64(2+c))
			values := [...]float64{
				0, math.NaN(), level + gain*rng.NormFloat64(), level + gain*tone, level + gain*math.Round(2*math.Sin(float64(row/20+c))),
				level + gain*float64(row%97), level + gain*(0.01*tone+float64(rng.IntN(20)/19)),
			}
			in = append(in, float32(values[kind]))
		}
	}
	return in
}

// The range of a channel's samples is a tighter bound than twice their peak about any level among them.
func TestCleanStaysWithinTheRangeOfItsInput(t *testing.T) {
	const rows, channels = 3000, 4
	for seed := range uint64(16) {
		rng := rand.New(rand.NewPCG(seed, 7))
		in := hostile(rng, rows, channels)
		config := bank.Config{Job: bank.Clean, Channels: channels, Runtime: onCPU}
		join := (1 + rng.IntN(rows-1)) * channels
		joined := []bank.Block{{In: in[:join]}, {In: in[join:], AfterBreak: true}}
		for name, out := range map[string][]float32{
			"live":          step(t, calibrated(t, config, in), in),
			"hindsight":     cleanWithHindsight(t, channels, in, rows, false),
			"over a break":  stepEach(t, calibrated(t, config, in), joined),
			"offline":       offlineOver(t, calibrated(t, config, in), []bank.Block{{In: in}}),
			"offline, join": offlineOver(t, calibrated(t, config, in), joined),
		} {
			for c := range channels {
				samples := columns(in, channels, c)
				present := slices.DeleteFunc(slices.Clone(samples), func(v float32) bool { return v != v })
				low, high := slices.Min(present), slices.Max(present)
				for row, v := range columns(out, channels, c) {
					if staysMissing := v != v && samples[row] != samples[row]; !staysMissing && !(v >= low && v <= high) {
						t.Fatalf("seed %d, %s: row %d of channel %d is %g, outside %g to %g", seed, name, row, c, v, low, high)
					}
				}
			}
		}
	}
}

func stepEach(t *testing.T, b *bank.Bank, blocks []bank.Block) (out []float32) {
	t.Helper()
	c := b.Config()
	for _, block := range blocks {
		block.Out = make([]float32, len(block.In)/c.Channels*len(c.Filters))
		require.NoError(t, b.StepBlock(t.Context(), block))
		out = append(out, block.Out...)
	}
	return out
}

// blockList is a bank.Source in memory.
type blockList struct{ all, left []bank.Block }

func (l *blockList) Rewind() error {
	l.left = l.all
	return nil
}

func (l *blockList) Read() (bank.Block, error) {
	if len(l.left) == 0 {
		return bank.Block{}, io.EOF
	}
	block := l.left[0]
	l.left = l.left[1:]
	return block, nil
}

func offlineOver(t *testing.T, b *bank.Bank, blocks []bank.Block) (out []float32) {
	t.Helper()
	require.NoError(t, b.Offline(t.Context(), &blockList{all: blocks}, func(done bank.Block) error {
		out = append(out, done.Out...)
		return nil
	}))
	return out
}
