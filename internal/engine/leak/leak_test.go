package leak_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// Every backend shares the solver, so the conformance suite cannot judge it. Under squared errors the weights w
// must solve (R + prior) w = Σ weight·Z d, where each run's Z and d are less their means.
func TestSquaredErrorsGiveLeastSquares(t *testing.T) {
	// 37 features fill neither a band nor a vector.
	const references, runs, prior = 37, 6, 1.001
	plan := leak.NewPlan(references, []leak.Basis{{Taps: backend.FromInputs(references, 1)}}, []leak.Candidate{{Squared: true, Forget: 1, Handicap: 20}})
	spec := leak.Spec{Plan: plan, Columns: backend.Consecutive(0, references), Targets: leak.Wiring{In: []int{references}, Out: []int{0}}, Threads: 1}
	c := cpu.NewCanceller(spec, cpu.Float64)
	defer c.Close()
	for r := range references {
		c.SetUnits(r, backend.Calibration{Scale: 1})
	}

	rng, sums := rand.New(rand.NewPCG(1, 2)), mat.NewDense(references+1, references+1, nil)
	for run := range runs {
		in, rows := make([]float32, leak.RunRows*(references+1)), mat.NewDense(leak.RunRows, references+1, nil)
		for column := range references + 1 {
			mean, scale := 0.0, 1/math.Sqrt(references)
			if column == references {
				scale = 1
			}
			for row := range leak.RunRows {
				in[row*(references+1)+column] = float32(rng.NormFloat64())
				mean += float64(in[row*(references+1)+column]) / leak.RunRows
			}
			for row := range leak.RunRows {
				rows.Set(row, column, scale*(float64(in[row*(references+1)+column])-mean))
			}
		}
		require.NoError(t, c.Step(leak.Block{Rows: leak.RunRows, In: in, Out: make([]float32, leak.RunRows), Channels: references + 1, Width: 1}, true))
		var products mat.Dense
		products.Mul(rows.T(), rows)
		power := mat.Trace(&products) - products.At(references, references)
		products.Scale(1/(1+power/float64((run+1)*leak.RunRows))/(1+power/1e6), &products)
		sums.Add(sums, &products)
	}

	for i := range references {
		sums.Set(i, i, sums.At(i, i)+prior)
	}
	var want mat.Dense
	require.NoError(t, want.Solve(sums.Slice(0, references, 0, references), sums.Slice(0, references, references, references+1)))
	require.NoError(t, c.EachTarget(false, func(_ int, target *leak.Target) {
		// The ridge is 5e-7 of the trace, and differs from run to run.
		assert.InDeltaSlice(t, want.RawMatrix().Data, target.Weights, 1e-4)
	}))
}
