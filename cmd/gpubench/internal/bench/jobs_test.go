package bench

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
)

func TestEveryJobIsTimedByItsOutputs(t *testing.T) {
	for _, o := range []JobsOptions{{Outputs: 1, Block: 100}, {Outputs: 7, Block: 1}} {
		o.Runtime = onCPU.Runtime
		all, err := RunJobs(t.Context(), o, func(string) {})
		require.NoError(t, err)
		require.Len(t, all.Jobs, 5)
		for _, job := range all.Jobs {
			steps := float64(o.Outputs * o.Block)
			assert.LessOrEqual(t, job.StepsPerSecond*job.Latency.Least, steps*(1+1e-9), job.Job)
			assert.GreaterOrEqual(t, job.StepsPerSecond*job.Latency.P99, steps*(1-1e-9), job.Job)
		}
	}
}

func TestAJobThatDoesNoWorkGetsNoSpeed(t *testing.T) {
	for _, k := range []task{cleaning, cancelling} {
		config := k.config(4)
		config.Runtime = onCPU.Runtime
		b, err := bank.New(config)
		require.NoError(t, err)
		t.Cleanup(func() { b.Close() })
		track, err := newTrack(b, k, judgedRows, Live)
		require.NoError(t, err)
		require.NoError(t, track.warmUp(t.Context()))

		for name, output := range map[string]func(n int) []float32{
			"the input": func(n int) []float32 { return track.back(track.in, n) },
			"zero":      func(int) []float32 { return make([]float32, track.filters) },
			"zero where it is spoiled": func(n int) []float32 {
				row := slices.Clone(track.back(track.in, n))
				for i, want := range track.back(track.want, n) {
					if row[i] != want {
						row[i] = 0
					}
				}
				return row
			},
		} {
			for n := 1; n <= judgedRows; n++ {
				copy(track.back(track.out, n), output(n))
			}
			_, err := track.checkLearned(judgedRows)
			assert.ErrorContains(t, err, "have not learned", "%s gives %s", k.name, name)
		}
	}
}
