package bank_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

// damagedArray is six electrodes, one with a pop and a gap, and then an unrelated channel with impulses.
func damagedArray() (in []float32, truth [][]float64) {
	truth = synth.Array(6, 3000, 250, 1)
	damaged := append(slices.Clone(truth), synth.Damage{Impulses: 0.005, Gaps: 0.005, GapLength: 3}.Apply(live(3000, 1), 1))
	damaged[2] = slices.Clone(truth[2])
	synth.Pop(damaged[2], 1450, 300, 20)
	synth.Hold(damaged[2][2000:2100], float64(nan))
	return synth.Interleave(damaged...), truth
}

func TestAnArrayRepairsResumesAndFallsBack(t *testing.T) {
	in, truth := damagedArray()
	eachRuntime(t, func(t *testing.T, runtime bank.Runtime) {
		config := bank.Config{Channels: 7, Job: bank.Clean, Settings: bank.Settings{Features: 16}, Runtime: runtime}
		plain := step(t, open(t, config, in), in)

		config.Array = true
		b := open(t, config, in)
		block := bank.Block{In: in, Out: make([]float32, len(in)), Damage: make([]bank.Damage, len(in))}
		require.NoError(t, b.StepBlock(t.Context(), block))
		assert.Equal(t, bank.Pop, block.Damage[1460*7+2])
		assert.Equal(t, bank.Gap, block.Damage[2050*7+2])
		repaired := baseline.ErrorDB(synth.Channel(block.Out, 7, 2), truth[2])
		assert.Less(t, repaired, baseline.ErrorDB(synth.Channel(plain, 7, 2), truth[2])-20)

		isolated, err := b.Isolated()
		require.NoError(t, err)
		assert.Equal(t, []int{6}, isolated)
		assert.Equal(t, synth.Channel(plain, 7, 6), synth.Channel(block.Out, 7, 6))

		// The checkpoint falls within the pop.
		var saved bytes.Buffer
		b = open(t, config, in)
		first := step(t, b, in[:1470*7])
		require.NoError(t, b.Save(&saved))
		_, err = bank.Load(bytes.NewReader(saved.Bytes()[:saved.Len()-9]), bank.LoadOptions{Runtime: runtime})
		assert.ErrorContains(t, err, "damaged")
		resumed, err := bank.Load(&saved, bank.LoadOptions{Runtime: runtime})
		require.NoError(t, err)
		defer resumed.Close()
		assert.True(t, slices.Equal(block.Out, append(first, step(t, resumed, in[1470*7:])...)))
	})
}

func TestAnArrayIsNoWorseThanPlainCleanOnDenseImpulses(t *testing.T) {
	truth := synth.Array(12, 3000, 250, 2)
	var damaged [][]float64
	for c, signal := range truth {
		damaged = append(damaged, synth.Damage{Impulses: 0.02}.Apply(signal, uint64(c)))
	}
	in := synth.Interleave(damaged...)
	left := func(array bool) float64 {
		out := step(t, open(t, bank.Config{Channels: 12, Job: bank.Clean, Array: array, Runtime: onCPU}, in), in)
		return baseline.ErrorDB(synth.Channel(out, 1, 0), synth.Channel(synth.Interleave(truth...), 1, 0))
	}
	assert.Less(t, left(true), left(false))
}

func TestArrayRefusals(t *testing.T) {
	_, err := bank.New(bank.Config{Channels: 2, Array: true})
	assert.ErrorContains(t, err, "the predict job takes no Array")
	_, err = bank.New(bank.Config{Channels: 2, Job: bank.Clean, Array: true, Filters: []bank.Filter{{Target: 1}, {Target: 0}}})
	assert.ErrorContains(t, err, "one filter for each channel, in order")

	array, plain := open(t, bank.Config{Channels: 2, Job: bank.Clean, Array: true}, nil), open(t, bank.Config{Channels: 2}, nil)
	in, out := make([]float32, 4), make([]float32, 4)
	assert.ErrorContains(t, array.StepBlock(t.Context(), bank.Block{In: in, Out: out, Lengths: []int{2, 1}}), "must keep in step")
	assert.ErrorContains(t, array.StepBlock(t.Context(), bank.Block{In: in, Out: out, Damage: make([]bank.Damage, 3)}), "it needs 4")
	assert.ErrorContains(t, plain.StepBlock(t.Context(), bank.Block{In: in, Out: out, Damage: make([]bank.Damage, 4)}), "only a bank that cleans an Array")
}
