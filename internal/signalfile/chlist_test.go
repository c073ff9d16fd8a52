package signalfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func finderOf(names ...string) *channelFinder {
	channels := make([]Channel, len(names))
	for i, name := range names {
		channels[i] = Channel{Index: i, Name: name}
	}
	return newChannelFinder(channels)
}

func TestChannelLists(t *testing.T) {
	finder := finderOf("Fp1", "Fp1-F7", "EEG", "EEG", "1", "400", "x, y")
	for list, want := range map[string][]int{
		"2-4, Fp1": {2, 3, 4, 0}, "Fp1-F7": {1}, "fp1,0": {0}, "400": {5}, "name:1": {4}, "index:1": {1}, "x, y": {6},
	} {
		got, err := finder.resolve(list)
		assert.NoError(t, err)
		assert.Equal(t, want, got, list)
	}
	for list, want := range map[string]string{
		"EEG": "names channels 2-3", "1": "index:1 or name:1", "7": "0 to 6", "3-2": "write 2-3", "Cz": "the names are Fp1,", "0,": `named ""`,
	} {
		_, err := finder.resolve(list)
		assert.ErrorContains(t, err, want, list)
	}
}

func TestListsCountTheFileNotTheSelection(t *testing.T) {
	r, err := Open(fileWith(t, "a.csv", "time,a,b,c,d\n0,1,2,3,4\n"), Options{Select: []string{"1-2", "3,b"}})
	if assert.NoError(t, err) {
		defer r.Close()
		columns, err := r.Columns("3,b")
		assert.NoError(t, err)
		assert.Equal(t, []int{2, 0}, columns)
		_, err = r.Columns("a")
		assert.ErrorContains(t, err, "not being read")
	}
}
