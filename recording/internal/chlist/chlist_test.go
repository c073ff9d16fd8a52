package chlist

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/recording/internal/format"
)

func finderOf(names ...string) *Finder {
	channels := make([]format.Channel, len(names))
	for i, name := range names {
		channels[i] = format.Channel{Index: i, Name: name}
	}
	return NewFinder(channels)
}

func TestChannelLists(t *testing.T) {
	finder := finderOf("Fp1", "Fp1-F7", "EEG", "EEG", "1", "400", "x, y")
	for list, want := range map[string][]int{
		"2-4, Fp1": {2, 3, 4, 0}, "Fp1-F7": {1}, "fp1,0": {0}, "400": {5}, "name:1": {4}, "index:1": {1}, "x, y": {6},
	} {
		got, err := finder.Resolve(list)
		assert.NoError(t, err)
		assert.Equal(t, want, got, list)
	}
	for list, want := range map[string]string{
		"EEG": "names channels 2-3", "1": "index:1 or name:1", "7": "0 to 6", "3-2": "write 2-3", "Cz": "the names are Fp1,", "0,": `named ""`,
	} {
		_, err := finder.Resolve(list)
		assert.ErrorContains(t, err, want, list)
	}
}

func TestPatternsAndExclusions(t *testing.T) {
	finder := finderOf("EEG Fp1", "EEG Fp2", "EEG C3", "EOG", "Status", "a*", "!b", "note", "x.y")
	finder.channels[7].Text = true
	for list, want := range map[string][]int{
		"EEG*": {0, 1, 2}, "eeg fp?": {0, 1}, "*G": {3}, "EOG,E*": {3, 0, 1, 2}, "*.*": {8}, "a*": {5}, "!b": {6},
		"!Status": {0, 1, 2, 3, 5, 6, 8}, "!*Fp*, EEG*": {2}, "0-4,!1-2,!status": {0, 3}, "*,!E*,!!b": {4, 5, 8},
	} {
		got, err := finder.Resolve(list)
		assert.NoError(t, err)
		assert.Equal(t, want, got, list)
	}
	for list, want := range map[string]string{
		"MEG*": `no channel matches "MEG*"`, "!Stats": `no channel is named "Stats"`, "EOG,!E*": "leaves out every channel", "name:E*": "named",
	} {
		_, err := finder.Resolve(list)
		assert.ErrorContains(t, err, want, list)
	}

	singles, err := finder.Singles("Stat*,EOG,0-1")
	require.NoError(t, err)
	assert.Equal(t, []int{3}, singles, "a pattern does not name a trigger, even if it matches nothing else")
}

func FuzzChannelList(f *testing.F) {
	f.Add("0-2,Fp1-F7,name:1,index:3,!E?G*")
	finder := finderOf("Fp1-F7", "EEG", "EEG", "1")
	f.Fuzz(func(t *testing.T, list string) {
		indices, err := finder.Resolve(list)
		require.Equal(t, err == nil, len(indices) > 0)
		require.Subset(t, []int{0, 1, 2, 3}, append([]int{}, indices...))
	})
}
