package bound_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"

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
				out[row] = float64(p.Step(float32(sample), estimates[row], bound.Whole))
			}
			assert.NoError(t, conformance.CheckBoundFrom(rehearsed, in, out), "seed %d, after %d rows", seed, rehearsed)
			assert.True(t, p.IsSound(), "seed %d", seed)
			p.Rewind(bound.Whole)
		}
	}
}

// Each stage's estimate would make the signal 2 dB louder, so each spends all that it may.
func TestASlightShareAndAWholeOneInARowKeepTheBound(t *testing.T) {
	in := make([]float64, 3000)
	for row := range in {
		in[row] = math.Sin(0.7 * float64(row))
	}
	var first, second bound.Passing
	for _, rehearsed := range []int{0, len(in)} {
		out := make([]float64, len(in))
		for row, sample := range in {
			between := first.Step(float32(sample), -0.3*sample, bound.Slight)
			out[row] = float64(second.Step(between, -0.3*sample, bound.Whole))
		}
		louder := 10 * math.Log10(stat.Variance(out, nil)/stat.Variance(in, nil))
		assert.Greater(t, louder, 0.8, "after %d rows", rehearsed)
		assert.Less(t, louder, 1.0, "after %d rows", rehearsed)
		first.Rewind(bound.Slight)
		second.Rewind(bound.Whole)
	}
}
