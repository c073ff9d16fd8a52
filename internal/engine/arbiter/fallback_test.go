package arbiter

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Outputs that are run together may go through vector code, and one that is run alone never does.
func TestFallingBackGivesTheSameBitsAloneAndTogether(t *testing.T) {
	const outputs, rows = 23, 20_000
	rng := rand.New(rand.NewPCG(1, 1))
	in, predictions := make([]float32, rows*outputs), make([]float32, rows*outputs)
	plans := make([]Plan, outputs)
	for k := range plans {
		plans[k] = Plan{Kind: FallingBack, First: int32(k), Count: 1, Target: int32(k)}
		level, scale := 0.0, math.Pow(10, float64(3*k-33))
		for row := range rows {
			// The filter is by turns better and worse than the last sample. Then all falls silent, and Size decays to 0.
			level += rng.NormFloat64()
			miss := []float64{0.1, 3, 30}[row/200%3] * rng.NormFloat64()
			if row < 3000 {
				in[row*outputs+k], predictions[row*outputs+k] = float32(scale*level), float32(scale*(level+miss))
			}
		}
	}
	plans[9].Kind = Pass
	for range 40 {
		in[rng.IntN(3000*outputs)] = float32([]float64{math.NaN(), math.Inf(1), math.MaxFloat32}[rng.IntN(3)])
		predictions[rng.IntN(3000*outputs)] = float32(math.NaN())
	}

	run := func(together int, learning bool) (bits []uint32, states []State) {
		stage := Stage{Plans: plans, States: make([]State, outputs)}
		results := Results{Values: slices.Clone(predictions), Width: outputs}
		for from := 0; from < outputs; from += together {
			stage.Run(from, from+together, &Rows{Count: rows, In: in, Channels: outputs, From: results, To: results, Learning: learning})
		}
		for _, v := range results.Values {
			bits = append(bits, math.Float32bits(v))
		}
		return bits, stage.States
	}
	for _, learning := range []bool{true, false} {
		wantBits, wantStates := run(1, learning)
		bits, states := run(outputs, learning)
		require.True(t, slices.Equal(wantBits, bits), "the outputs differ")
		require.Equal(t, wantStates, states)
	}
}
