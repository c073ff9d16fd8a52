package checkpoint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChannelsAreMatchedByNameAndThenInOrder(t *testing.T) {
	saved := []string{"EEG", "ECG", "EEG", "EOG"}
	got, err := matchNames([]string{"EOG", "EEG", "EEG"}, saved)
	require.NoError(t, err)
	assert.Equal(t, []int{3, 0, 2}, got)

	_, err = matchNames([]string{"EEG"}, saved)
	assert.ErrorContains(t, err, "only be resumed together")
	_, err = matchNames([]string{"ECG", "EMG"}, saved)
	assert.ErrorContains(t, err, `no channel named "EMG"`)
}
