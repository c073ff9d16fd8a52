package reference

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// kcgSteps is the number of conjugate gradient steps for each sample.
const kcgSteps = 3

// kcg makes every sample a centre until the dictionary is full. It keeps the kernel matrix K and the targets,
// and moves the coefficients a from where they are towards the solution of (K + λI) a = targets.
func (f *filter) kcg(x []float64, e float64) {
	dict := &f.Dictionary
	if !f.full() {
		// The target is what a·h should have been, which leaves out a first tap that was added to it.
		dict.Samples = append(dict.Samples, floats.Dot(dict.Coefficients, f.z)+e)
		f.border(f.z, f.z, 1, 1)
		f.addCentre(x, 0)
	}

	// The residual s = targets − (K + λI) a is also the first direction p.
	f.u = f.timesSystem(f.u, dict.Coefficients)
	s := floats.SubTo(f.u, dict.Samples, f.u)
	f.v = append(f.v[:0], s...)
	p, ss := f.v, floats.Dot(s, s)
	for range kcgSteps {
		if ss <= backend.Tiny {
			return
		}
		f.q = f.timesSystem(f.q, p)
		alpha := ss / floats.Dot(p, f.q)
		floats.AddScaled(dict.Coefficients, alpha, p)
		floats.AddScaled(s, -alpha, f.q)
		next := floats.Dot(s, s)
		floats.AddScaledTo(p, s, next/ss, p)
		ss = next
	}
}

// timesSystem sets dst = (K + λI) v.
func (f *filter) timesSystem(dst, v []float64) []float64 {
	dst = f.timesSquare(dst, blas.NoTrans, v)
	floats.AddScaled(dst, f.wiring.Ridge, v)
	return dst
}
