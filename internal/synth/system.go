package synth

import "math"

// System holds the coefficients a₁ … a₅ of the nonlinear system
//
//	uₖ = (a₁ − a₂ g) uₖ₋₁ − (a₃ + a₄ g) uₖ₋₂ + a₅ sin(π uₖ₋₁),  g = exp(−uₖ₋₁²)
type System [5]float64

// The coefficients of the RFFCCG paper's experiments.
var (
	Stationary = System{0.8, 0.5, 0.3, 0.9, 0.1}
	// BeforeSwitch is as the paper prints it, and decays to zero. Stationary differs only in a₄
	// and may be what was meant.
	BeforeSwitch = System{0.8, 0.5, 0.3, 0.3, 0.1}
	AfterSwitch  = System{0.4, 0.7, 0.6, 0.6, 0.2}
)

// Series returns the system's first n outputs, of which the first two are 0.1.
func (a System) Series(n int) []float64 {
	u := make([]float64, n)
	for k := range u {
		if k < 2 {
			u[k] = 0.1
			continue
		}
		g := math.Exp(-u[k-1] * u[k-1])
		u[k] = (a[0]-a[1]*g)*u[k-1] - (a[2]+a[3]*g)*u[k-2] + a[4]*math.Sin(math.Pi*u[k-1])
	}
	return u
}
