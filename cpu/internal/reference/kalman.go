package reference

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// kalman takes a sample with error e. The covariance of the weights is diag(s) − R − p pᵀ, and v is the variance of
// the noise. It returns whether the covariance is still finite.
func (f *filter) kalman(e float64) bool {
	lambda, s, p, g, z := f.wiring.Forget, f.S, f.P, f.q, f.z
	R := blas64.SymmetricPacked{N: len(z), Data: f.Matrix, Uplo: blas.Lower}
	first, v := f.Delta == 0, f.Delta
	if first {
		v = 1
	}

	// The covariance fades, and the weights wander.
	blas64.Spr(1, vector(p), R)
	floats.Scale(lambda, R.Data)
	for i := range s {
		s[i] = lambda*s[i] + max(f.wander(i, v), backend.RoundingWander*s[i])
		if first {
			s[i] = f.wiring.Ridge
		}
	}

	// g = (diag(s) − R) z. The doubt z·g is at least what the wander has just added.
	floats.MulTo(g, s, z)
	least := backend.RoundingWander * floats.Dot(z, g)
	blas64.Spmv(-1, R, vector(z), 1, vector(g))
	doubt := floats.Dot(z, g)

	// The noise includes this error, so that a large one counts for little, as under the Cauchy loss.
	noise := max(v+backend.NoiseRate*(e*e-v), backend.NoiseFloor)
	r := max(doubt, least) + noise
	floats.AddScaled(f.W, e/r, g)
	floats.ScaleTo(p, 1/math.Sqrt(r), g)
	f.Delta = min(noise, backend.NoiseRise*v)
	return finite(doubt)
}

// wander is the variance that weight i gains in a step. Large weights wander most.
func (f *filter) wander(i int, v float64) float64 {
	square := f.W[i] * f.W[i]
	if f.shape.Paired {
		square = (square + f.W[i^1]*f.W[i^1]) / 2
	}
	given := &f.wiring.Params
	return given.Rate*(square+backend.WanderFloor*given.Ridge) + given.Gamma*given.Gamma*min(v, 1)
}
