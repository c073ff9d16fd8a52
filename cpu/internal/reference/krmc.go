package reference

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
)

// negligibleWeight is the correntropy weight under which a sample would change nothing but take a centre.
const negligibleWeight = 1e-12

// krmc keeps Q = (K + λc² diag(1/ω))⁻¹, where ω = exp(−e²/2c²) is each centre's weight. A sample that is
// not novel, or that comes after the dictionary is full, is dropped.
func (f *filter) krmc(x []float64, e float64) {
	c := f.wiring.Gamma
	omega := gaussian(e*e, c)
	if f.full() || math.Abs(e) < f.wiring.MinError || omega < negligibleWeight {
		return
	}
	if j, d2 := f.nearest(x); j >= 0 && d2 < f.wiring.Spacing*f.wiring.Spacing {
		return
	}
	// u = Q h;  r = λc²/ω + 1 − h·u
	f.u = f.timesSquare(f.u, blas.NoTrans, f.z)
	f.grow(x, f.u, f.u, f.wiring.Ridge*c*c/omega+1-floats.Dot(f.z, f.u), e)
}
