package twosided_test

import (
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/twosided"
	"github.com/rffbank/rffbank/internal/synth"
)

func damagedECG(n int) []float64 {
	return synth.Damage{Impulses: 0.01, Gaps: 0.1, GapLength: 400}.Apply(synth.ECG(n, 250, 1), 1)
}

func TestEachChannelGivesTheSameBitsHoweverItIsFed(t *testing.T) {
	channels := [][]float64{damagedECG(12000), damagedECG(4097), damagedECG(4096), noise(9, 1), {1}, {}, generate(5000, func(int) float64 { return math.Inf(1) })}
	width := len(channels)
	rng := rand.New(rand.NewPCG(1, 2))
	var blocks []stage.Frame
	for left := slices.Clone(channels); slices.ContainsFunc(left, func(c []float64) bool { return len(c) > 0 }); {
		rows := rng.IntN(500)
		block := stage.Frame{In: make([]float32, rows*width), Lengths: make([]int, width)}
		for i := range left {
			block.Lengths[i] = min(rng.IntN(rows+1), len(left[i]))
			for row, v := range left[i][:block.Lengths[i]] {
				block.In[row*width+i] = float32(v)
			}
			left[i] = left[i][block.Lengths[i]:]
		}
		blocks = append(blocks, block)
	}

	out, scores := make([][]float64, width), make([][]float64, width)
	written := 0
	require.NoError(t, cleanFrames(t, width, func(r *stage.Frame) error {
		require.Equal(t, blocks[written].Lengths, r.Lengths)
		require.Len(t, r.Out, len(blocks[written].In))
		written++
		for i, length := range r.Lengths {
			column := synth.Channel(r.Out, width, i)
			require.Equal(t, len(column)-length, floats.Count(math.IsNaN, column[length:]))
			out[i] = append(out[i], column[:length]...)
			scores[i] = append(scores[i], synth.Channel(r.Scores, width, i)[:length]...)
		}
		return nil
	}, blocks))
	assert.Len(t, blocks, written)
	for i, channel := range channels {
		aloneOut, aloneScores := cleanWith(t, usualThreshold, channel)
		assert.True(t, floats.Same(aloneOut, out[i]) && floats.Same(aloneScores, scores[i]), "channel %d", i)
	}
	assert.Equal(t, 5000, floats.Count(math.IsNaN, out[width-1]), "a channel with no samples stays empty")
}

func TestOddSignalsGiveFiniteOutputAndKeepTheirGoodSamples(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	kinds := []func(i int) float64{
		func(int) float64 { return math.NaN() },
		func(int) float64 { return 0 },
		func(int) float64 { return rng.NormFloat64() },
		func(int) float64 { return rng.NormFloat64() * 1e-44 },
		func(int) float64 { return math.Copysign(math.MaxFloat32, rng.NormFloat64()) },
		func(i int) float64 { return math.Sin(float64(i) / 50) },
		func(i int) float64 { return float64(i % 2) },
	}
	for trial := range 600 {
		kind := kinds[rng.IntN(len(kinds))]
		stay := 1 + rng.IntN(1<<rng.IntN(11))
		signal := generate(1+rng.IntN(1<<rng.IntN(14)), func(i int) float64 {
			if rng.IntN(stay) == 0 {
				kind = kinds[rng.IntN(len(kinds))]
			}
			return float64(float32(kind(i)))
		})
		out, scores := cleanWith(t, []float64{usualThreshold, usualThreshold, 0.5}[trial%3], signal)
		if floats.Count(math.IsNaN, signal) == len(signal) {
			continue
		}
		for i, v := range out {
			isKept := v == signal[i] || scores[i] > 0 || math.IsNaN(signal[i])
			if v-v != 0 || scores[i]-scores[i] != 0 || !isKept {
				t.Fatalf("trial %d turns %g in row %d into %g with a score of %g", trial, signal[i], i, v, scores[i])
			}
		}
	}
}

func TestUnitsAndOffsetsDoNotMatter(t *testing.T) {
	signal := damagedECG(10000)
	want := clean(t, signal)
	for _, gain := range []float64{1e-15, -3, 1e12} {
		got := clean(t, generate(len(signal), func(i int) float64 { return gain * (signal[i] + 10) }))
		floats.Scale(1/gain, got)
		floats.AddConst(-10, got)
		assert.Less(t, errorDB(got, want), -80.0, "gain %g", gain)
	}
}

func TestMemoryDoesNotGrowWithTheLength(t *testing.T) {
	// The second channel ends early, and the third has one gap as long as the recording.
	signal := synth.Damage{Impulses: 0.01}.Apply(synth.EEG(1000, 250, 1), 1)
	first := stage.Frame{In: synth.Interleave(signal, signal, signal)}
	later := stage.Frame{In: synth.Interleave(signal, signal, generate(1000, func(int) float64 { return math.NaN() })), Lengths: []int{1000, 0, 1000}}
	frames := append([]stage.Frame{first}, slices.Repeat([]stage.Frame{later}, 400)...)
	var heap []float64
	written := 0
	require.NoError(t, cleanFrames(t, 3, func(*stage.Frame) error {
		written++
		if written == 39 || written == 390 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap = append(heap, float64(stats.HeapAlloc))
		}
		return nil
	}, frames))
	assert.Less(t, heap[1]-heap[0], 200e3, "the rows between take 4 MB")
}

func TestThePartsBetweenBreaksAreCleanedApart(t *testing.T) {
	gap := func(rows int) []float64 { return slices.Repeat([]float64{math.NaN()}, rows) }
	raised := damagedECG(5000)
	floats.AddConst(100, raised)
	parts := [][]float64{slices.Concat(damagedECG(4096), gap(300)), slices.Concat(gap(400), raised, gap(3)), gap(300), {1, 50, 2}, damagedECG(700)}
	var want []float64
	for _, part := range parts {
		want = append(want, clean(t, part)...)
	}
	got, _ := cleanWith(t, usualThreshold, parts...)
	assert.True(t, floats.Same(want, got))
}

func TestErrors(t *testing.T) {
	frame := stage.Frame{In: []float32{1, 2, 3, 4}}
	one, two := []stage.Frame{frame}, []stage.Frame{frame, frame}
	discard := func(*stage.Frame) error { return nil }
	require.ErrorIs(t, cleanFrames(t, 2, discard, one, two), twosided.ErrChanged)
	require.ErrorIs(t, cleanFrames(t, 2, discard, two, one), twosided.ErrChanged)
	require.ErrorIs(t, cleanFrames(t, 2, func(*stage.Frame) error { return io.ErrShortWrite }, one), io.ErrShortWrite)
}
