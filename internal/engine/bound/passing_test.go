package bound_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/synth"
)

func TestPassingKeepsTheBoundWhateverTheEstimate(t *testing.T) {
	for seed := range uint64(100) {
		rows := synth.HostileLeaks(3000, 1, 1, seed)
		estimates, in := synth.Channel(rows, 2, 0), synth.Channel(rows, 2, 1)
		var p bound.Passing
		for _, rehearsed := range []int{0, len(in)} {
			out := make([]float64, len(in))
			for row, sample := range in {
				out[row] = float64(p.Step(float32(sample), estimates[row]))
			}
			assert.NoError(t, conformance.CheckBoundFrom(rehearsed, in, out), "seed %d, after %d rows", seed, rehearsed)
			assert.True(t, p.IsSound(), "seed %d", seed)
			p.Rewind()
		}
	}
}
