package bank_test

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
)

func merge(checkpoints ...[]byte) ([]byte, error) {
	var parts []io.Reader
	for _, checkpoint := range checkpoints {
		parts = append(parts, bytes.NewReader(checkpoint))
	}
	var whole bytes.Buffer
	err := bank.Merge(&whole, parts...)
	return whole.Bytes(), err
}

func TestPartsThatWentOnApartMergeToTheBankThatStayedWhole(t *testing.T) {
	const cut = 4 * 700
	in := eventful(1400)
	// Both parts read channel 0.
	wired := []bank.Filter{{Target: 1, Inputs: []int{0}}, {Target: 2, Inputs: []int{0}, Taps: lagsOf(3, 1)}}
	for name, split := range map[string]struct {
		config bank.Config
		parts  [][]int
	}{
		"predict":  {bank.Config{Coverage: 0.9, Horizon: 2}, [][]int{{0}, {1, 2}, {3}}},
		"clean":    {bank.Config{Job: bank.Clean}, [][]int{{0, 1}, {2, 3}}},
		"identify": {bank.Config{Filters: wired, Delay: 2}, [][]int{{0, 1}, {0, 2, 3}}},
		"cancel":   {bank.Config{Job: bank.Cancel, Filters: wired, Mains: 50, SampleRate: 400}, [][]int{{0, 1}, {0, 2, 3}}},
	} {
		c := split.config
		c.Channels, c.Names, c.Runtime = 4, []string{"a", "b", "c", "d"}, onCPU
		whole := open(t, c, in)
		step(t, whole, in[:cut])
		var parts [][]byte
		for _, channels := range split.parts {
			part := load(t, save(t, whole), bank.LoadOptions{Runtime: onCPU, Channels: channels})
			step(t, part, columns(in[cut:], 4, channels...))
			parts = append(parts, save(t, part))
		}
		step(t, whole, in[cut:])
		merged, err := merge(parts...)
		require.NoError(t, err, name)
		// Its records are in another order until it is saved again.
		assert.True(t, bytes.Equal(save(t, whole), save(t, load(t, merged, bank.LoadOptions{Runtime: onCPU}))), name)
	}
}

func TestPartsThatDoNotFitAreRefused(t *testing.T) {
	part := func(c bank.Config, rows int, names ...string) []byte {
		c.Channels, c.Names = max(len(names), 1), names
		b := open(t, c, nil)
		step(t, b, tones(rows, c.Channels))
		return save(t, b)
	}
	wired := bank.Config{Filters: []bank.Filter{{Target: 1, Inputs: []int{0}}}}
	first, good := part(wired, 50, "in", "a"), part(wired, 50, "in", "b")
	damaged := slices.Clone(good)
	damaged[len(damaged)-100]++
	for want, second := range map[string][]byte{
		`has a filter for "a" too`:                     first,
		`channel "in" has not had the same samples`:    part(wired, 60, "in", "b"),
		"Job is clean, where the others have predict":  part(bank.Config{Job: bank.Clean}, 1, "b"),
		"only some of the checkpoints name":            part(bank.Config{}, 1),
		"checkpoint 2 of 2: it is an array's":          part(bank.Config{Job: bank.Clean, Array: true}, 1, "b", "c"),
		"checkpoint 2 of 2: the checkpoint is damaged": damaged,
	} {
		_, err := merge(first, second)
		assert.ErrorContains(t, err, want)
	}
}
