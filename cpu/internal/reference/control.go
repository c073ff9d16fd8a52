package reference

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// control takes the optimal-control step for a loss E whose gradient is g = c z, with c = ±1 or 0:
//
//	w −= g E/(G P),  G = |g|²,  P = (1 + √(1 + 4γ/G))/2
//
// It is written as G P = (G + √(G² + 4γG))/2, which does not divide by G.
func (f *filter) control(loss, c float64) {
	if g := floats.Dot(f.z, f.z); g > backend.Tiny {
		floats.AddScaled(f.W, -c*2*loss/(g+math.Sqrt(g*(g+4*f.wiring.Gamma))), f.z)
	}
}

func sign(v float64) float64 {
	if v == 0 {
		return 0
	}
	return math.Copysign(1, v)
}
