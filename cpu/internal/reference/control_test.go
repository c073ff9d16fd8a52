package reference

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// With |z| = 1 and γ = 30, P = 6, so w moves by z E/6.
func TestControlSteps(t *testing.T) {
	for _, c := range []struct {
		name    string
		rule    backend.Rule
		w, want []float64
		d       float64
	}{
		{"a capped error", backend.ControlRegress, []float64{0, 0}, []float64{0.05, 0.2 / 3}, 2},
		{"a small negative error", backend.ControlRegress, []float64{0, 0}, []float64{-0.03, -0.04}, -0.3},
		{"no error", backend.ControlRegress, []float64{0, 0}, []float64{0, 0}, 0},
		{"label +1", backend.ControlClassify, []float64{0, 0}, []float64{0.1, 0.4 / 3}, 1},
		{"label −1 with a capped loss", backend.ControlClassify, []float64{3, 4}, []float64{2.9, 4 - 0.4/3}, -1},
		{"beyond the margin", backend.ControlClassify, []float64{3, 4}, []float64{3, 4}, 1},
	} {
		f := planar(c.rule, backend.Params{Gamma: 30})
		copy(f.W, c.w)
		f.teach(anyInput, c.d)
		assert.InDeltaSlice(t, c.want, f.W, exact, c.name)
	}
}

func TestControlIgnoresZeroFeatures(t *testing.T) {
	f := planar(backend.ControlRegress, backend.Params{Gamma: 30})
	f.control(0.5, 1)
	assert.Equal(t, []float64{0, 0}, f.W)
}

// The loss follows E' = E + B u, with B the gradient as a row. The step taken implies a P, which must solve
//
//	P = 1 + P − P B (γI + BᵀP B)⁻¹ BᵀP
//
// and the step must be that P's optimal input, −(γI + BᵀP B)⁻¹ BᵀP E.
func TestControlSolvesTheRiccatiEquation(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	decades := func(low, high float64) float64 { return math.Pow(10, low+(high-low)*rng.Float64()) }
	for trial := range 500 {
		m, gamma, size, loss, c := 1+rng.IntN(12), decades(-2, 3), decades(-2, 1), decades(-3, 0), sign(rng.NormFloat64())
		shape := backend.Shape{Rule: backend.ControlRegress, Cosines: m, Taps: backend.OwnPast(1, 1), Horizon: 1}
		f := newFilter(shape, backend.Filter{Params: backend.Params{Gamma: gamma}}, backend.FeatureMap{})
		for i := range f.z {
			f.z[i] = size * rng.NormFloat64()
		}
		f.control(loss, c)

		g := mat.NewVecDense(m, floats.ScaleTo(make([]float64, m), c, f.z))
		// u = −g E/(G P), so g·u = −E/P.
		p := -loss / floats.Dot(g.RawVector().Data, f.W)
		require.Greater(t, p, 1.0, "trial %d: only the root above 1 shrinks the loss", trial)

		var system mat.Dense
		system.Outer(p, g, g)
		for i := range m {
			system.Set(i, i, system.At(i, i)+gamma)
		}
		var gain mat.VecDense
		require.NoError(t, gain.SolveVec(&system, g))
		require.InDelta(t, 1, p*p*mat.Dot(g, &gain), 1e-10, "trial %d", trial)
		gain.ScaleVec(-p*loss, &gain)
		assertClose(t, gain.RawVector().Data, f.W, 1e-10, "the step")
	}
}
