package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHostTimesEveryJob(t *testing.T) {
	h, err := MeasureHost(t.Context(), HostOptions{Channels: 40, Block: 100, Threads: 2}, func(string) {})
	require.NoError(t, err)
	require.Len(t, h.Jobs, len(hostCases))
	for _, job := range h.Jobs {
		assert.Positive(t, job.Step, job.Job)
		assert.InEpsilon(t, job.Step/job.Copy, job.Copies, 1e-12, job.Job)
	}
	_, err = MeasureHost(t.Context(), HostOptions{Channels: 1 << 20, Block: 256, Threads: 1}, func(string) {})
	assert.ErrorContains(t, err, "at most")
}
