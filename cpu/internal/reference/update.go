package reference

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// conjugateGradient takes one step towards (R + δI) w = b, where s = b − (R + δI) w, after adding a sample
// with error e and weight θ. It returns whether s·s is still finite.
func (f *filter) conjugateGradient(e, theta float64, t terms) bool {
	const tiny = backend.Tiny
	lambda, rho := t.forget, f.wiring.Ridge
	w, s, p, q, z := f.W, f.S, f.P, f.q, f.z
	R := blas64.SymmetricPacked{N: len(z), Data: f.Matrix, Uplo: blas.Lower}

	// R = λR + θ z zᵀ;  q = R p
	floats.Scale(lambda, R.Data)
	blas64.Spr(theta, vector(z), R)
	blas64.Spmv(1, R, vector(p), 0, vector(q))

	// The ridge grows by θρ, or by enough to outweigh a negative curvature along p, or the rounding errors
	// that come with a large one.
	pp, ss := floats.Dot(p, p), floats.Dot(s, s)
	a := theta * t.ridge
	if pp > tiny {
		curvature := floats.Dot(p, q) / pp
		a = max(a, max(-2*curvature, backend.RidgeShare*rho*curvature)-lambda*f.Delta)
	}
	f.Delta = lambda*f.Delta + a
	floats.AddScaled(q, f.Delta, p)

	pq := floats.Dot(p, q)
	alpha := 0.0
	if pq > tiny {
		alpha = floats.Dot(s, p) / pq
	}

	// next = s'·s' and turn = s'·(s' − s).
	next, turn := 0.0, 0.0
	for i := range s {
		si := lambda*s[i] - alpha*q[i] + theta*e*z[i] - a*w[i]
		w[i] += alpha * p[i]
		next += si * si
		turn += si * (si - s[i])
		s[i] = si
	}

	// The direction restarts at s when the old one would swamp it.
	beta := 0.0
	if b := turn / ss; ss > tiny && pq > tiny && b*b*pp <= backend.RestartRatio*next {
		beta = b
	}
	floats.AddScaledTo(p, s, beta, p)
	return finite(next)
}

func vector(v []float64) blas64.Vector { return blas64.Vector{N: len(v), Data: v, Inc: 1} }
