package reference

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
)

// krls keeps P = (K + λI)⁻¹, and makes every sample a centre until the dictionary is full.
func (f *filter) krls(x []float64, e float64) {
	if f.full() {
		return
	}
	// u = P h;  r = λ + 1 − h·u
	f.u = f.timesSquare(f.u, blas.NoTrans, f.z)
	f.grow(x, f.u, f.u, f.wiring.Ridge+1-floats.Dot(f.z, f.u), e)
}
