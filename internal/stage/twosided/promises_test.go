package twosided_test

import (
	"context"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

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
	var blocks []twosided.Block
	for left := slices.Clone(channels); slices.ContainsFunc(left, func(c []float64) bool { return len(c) > 0 }); {
		rows := rng.IntN(500)
		block := twosided.Block{In: make([]float32, rows*width), Lengths: make([]int, width)}
		for i := range left {
			block.Lengths[i] = min(rng.IntN(rows+1), len(left[i]))
			for row, v := range left[i][:block.Lengths[i]] {
				block.In[row*width+i] = float32(v)
			}
			left[i] = left[i][block.Lengths[i]:]
		}
		blocks = append(blocks, block)
	}
	share := func(channels int, work func(from, to int)) {
		var threads sync.WaitGroup
		for i := range channels {
			threads.Go(func() { work(i, i+1) })
		}
		threads.Wait()
	}

	out, scores := make([][]float64, width), make([][]float64, width)
	written := 0
	require.NoError(t, twosided.Clean(t.Context(), listOf(blocks...), twosided.Options{Channels: width, Share: share}, func(r twosided.Result) error {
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
	}))
	assert.Len(t, blocks, written)
	for i, channel := range channels {
		aloneOut, aloneScores := cleanWith(t, channel, twosided.Options{})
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
		out, scores := cleanWith(t, signal, twosided.Options{Lags: []int{0, 1, 2, 40}[trial%4], Thresholds: [][]float64{nil, nil, {0.5}}[trial%3]})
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
	first := twosided.Block{In: synth.Interleave(signal, signal, signal)}
	later := twosided.Block{In: synth.Interleave(signal, signal, generate(1000, func(int) float64 { return math.NaN() })), Lengths: []int{1000, 0, 1000}}
	source := listOf(append([]twosided.Block{first}, slices.Repeat([]twosided.Block{later}, 400)...)...)
	var heap []float64
	written := 0
	require.NoError(t, twosided.Clean(t.Context(), source, twosided.Options{Channels: 3}, func(twosided.Result) error {
		written++
		if written == 39 || written == 390 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC() // the second empties sync.Pool
			runtime.ReadMemStats(&stats)
			heap = append(heap, float64(stats.HeapAlloc))
		}
		return nil
	}))
	assert.Less(t, heap[1]-heap[0], 200e3, "the rows between take 4 MB")
}

// changing returns a source that has other blocks in its second pass.
func changing(passes [][]twosided.Block) twosided.Source {
	return func(use func(twosided.Block) error) error {
		blocks := passes[0]
		passes = passes[1:]
		return listOf(blocks...)(use)
	}
}

func TestErrors(t *testing.T) {
	block := twosided.Block{In: []float32{1, 2, 3, 4}}
	one, two := []twosided.Block{block}, []twosided.Block{block, block}
	options := twosided.Options{Channels: 2}
	discard := func(twosided.Result) error { return nil }
	for _, passes := range [][][]twosided.Block{{one, two}, {two, one}} {
		require.ErrorIs(t, twosided.Clean(t.Context(), changing(passes), options, discard), twosided.ErrChanged)
	}
	for want, bad := range map[string]twosided.Options{
		"Channels": {}, "Lags": {Channels: 2, Lags: 129}, "thresholds": {Channels: 2, Thresholds: []float64{6}}, "whole rows": {Channels: 3},
	} {
		require.ErrorContains(t, twosided.Clean(t.Context(), listOf(block), bad, discard), want)
	}
	for _, lengths := range [][]int{{1}, {1, 3}} {
		source := listOf(twosided.Block{In: block.In, Lengths: lengths})
		require.ErrorContains(t, twosided.Clean(t.Context(), source, options, discard), "length")
	}
	fail := func(twosided.Result) error { return io.ErrShortWrite }
	require.ErrorIs(t, twosided.Clean(t.Context(), listOf(block), options, fail), io.ErrShortWrite)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, twosided.Clean(ctx, listOf(block), options, discard), context.Canceled)
}
