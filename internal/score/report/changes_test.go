package report

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

func changesOf(t *testing.T, job bank.Job, in, out []float64) []plottedChange {
	return collect(t, configOf(job, 1), synth.Interleave(in), synth.Interleave(out)).plots(0).Changes
}

func TestTheLargestChangesAreShownWithTheRowsAroundThem(t *testing.T) {
	const n = 5000
	// The ends of the run, of a segment, and of the rows that a segment searches.
	for _, rows := range [][]int{{0, 4999, 2500}, {1023, 2048, 4095}, {991, 2016, 4970}} {
		out := noise(n, 1, 1)
		in := slices.Clone(out)
		for rank, row := range rows {
			in[row] += float64(50 - 10*rank)
		}
		in[rows[2]+3] += 29 // part of the same event
		in[300] += 20       // the fourth largest
		for _, job := range []bank.Job{bank.Clean, bank.Cancel, bank.Predict} {
			found := changesOf(t, job, in, out)
			require.Len(t, found, 3)
			for rank, e := range found {
				from, to := max(rows[rank]-reach, 0), min(rows[rank]+reach+1, n)
				require.Equal(t, []int{rows[rank], from}, []int{e.Row, e.First}, job)
				assert.InDelta(t, 50-10*rank, e.Size, 0.1)
				after := out[from:to]
				if job == bank.Predict {
					after = floats.SubTo(make([]float64, to-from), in[from:to], after)
				}
				assert.InDeltaSlice(t, in[from:to], unpack(e.Excerpt.Before), 0.001)
				assert.InDeltaSlice(t, after, unpack(e.Excerpt.After), 0.001)
			}
		}
	}
}

func TestAnOffsetThatCancelRemovesIsNoChange(t *testing.T) {
	in, out := slices.Repeat([]float64{1000}, 3000), make([]float64, 3000)
	assert.Empty(t, changesOf(t, bank.Cancel, in, in))
	assert.Empty(t, changesOf(t, bank.Cancel, in, out))
}

func TestAFilledGapIsAsLargeAsItsDistanceFromTheLastSample(t *testing.T) {
	in := slices.Repeat([]float64{10}, 300)
	out := slices.Clone(in)
	in[0], out[0] = math.NaN(), math.NaN()
	in[200], in[201], out[201] = math.NaN(), math.NaN(), 17
	found := changesOf(t, bank.Clean, in, out)
	require.Len(t, found, 1)
	assert.Equal(t, []float64{201, 7}, []float64{float64(found[0].Row), found[0].Size})
}

func TestASeriesThatEndsEarlyShowsAChangeInItsLastRow(t *testing.T) {
	config := configOf(bank.Clean, 1)
	config.Lengths = []int{1500}
	out := slices.Concat(noise(1500, 1, 1), slices.Repeat([]float64{math.NaN()}, 3000))
	in := slices.Clone(out)
	in[1499] = 99
	found := collect(t, config, synth.Interleave(in), synth.Interleave(out)).plots(0).Changes
	require.Len(t, found, 1)
	assert.Equal(t, 1499, found[0].Row)
}

func TestTheMostChangedChannelHasPlotsHoweverItRanks(t *testing.T) {
	const channels, rows, changed = 5000, 128, 4998
	require.False(t, isPlotted(changed, channels))
	out := synth.Interleave(noise(channels*rows, 1, 1))
	in := slices.Clone(out)
	for c := range channels {
		in[60*channels+c]++
	}
	in[60*channels+changed] += 50
	listed := dataOf(t, render(t, collect(t, configOf(bank.Clean, channels), in, out), Run{})).Channels[changed]
	require.NotNil(t, listed.Plots)
	assert.InDelta(t, 51, listed.Plots.Changes[0].Size, 1e-4)
}
