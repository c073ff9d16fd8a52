package reference

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

// qkrls keeps P = (diag(M) K + λI)⁻¹ for centres with counts M. A sample near a centre, or any sample once
// the dictionary is full, counts as one more at the nearest centre.
func (f *filter) qkrls(x []float64, e float64) {
	dict, h, k := &f.Dictionary, f.z, f.size()
	j, d2 := f.nearest(x)
	if j < 0 || d2 > f.wiring.Spacing*f.wiring.Spacing && !f.full() {
		// u = P (M∘h);  v = Pᵀh;  r = λ + 1 − h·u
		f.q = floats.MulTo(resize(f.q, k), dict.Samples, h)
		f.u = f.timesSquare(f.u, blas.NoTrans, f.q)
		f.v = f.timesSquare(f.v, blas.Trans, h)
		f.grow(x, f.u, f.v, f.wiring.Ridge+1-floats.Dot(h, f.u), e)
		dict.Samples = append(dict.Samples, 1)
		return
	}

	// g = k(c, cⱼ);  v = column j of P;  t = 1 + g·v;  a += v (d − g·a)/t;  P −= v (gᵀP)/t
	d := e + floats.Dot(h, dict.Coefficients)
	f.q = f.kernels(f.q, f.centre(j))
	g := f.q
	f.v = resize(f.v, k)
	for i := range f.v {
		f.v[i] = dict.Square[i*k+j]
	}
	t := 1 + floats.Dot(g, f.v)
	floats.AddScaled(dict.Coefficients, (d-floats.Dot(g, dict.Coefficients))/t, f.v)
	f.u = f.timesSquare(f.u, blas.Trans, g)
	blas64.Ger(-1/t, vector(f.v), vector(f.u), f.square())
	dict.Samples[j]++
}
