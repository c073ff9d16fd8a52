package lanes

import (
	"math"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// Minimax polynomials, lowest power first. sin 2πt = t·sine(t²) within 4e-9 for |t| ≤ ¼, and 2ˣ = exp2(x)
// within a relative 2e-9 for |x| ≤ ½.
var (
	sine = [layout.SineTerms]float64{6.28318516, -41.341655, 81.6010041, -76.5497824, 39.5367066}
	exp2 = [layout.Exp2Terms]float64{1, 0.693147206, 0.240226469, 0.0555032878, 0.00961848896, 0.00133999312, 0.000153458118}
)

// constants returns one lane of the scratch's first slots.
func constants(s backend.Shape) [layout.Z]float32 {
	c := [layout.Z]float32{
		layout.One: 1, layout.Two: 2, layout.MinusTwo: -2, layout.Quarter: 0.25, layout.AbsMask: math.Float32frombits(math.MaxInt32),
		layout.Largest: math.MaxFloat32, layout.MinusLargest: -math.MaxFloat32,
		layout.Limit: float32(s.Limit), layout.MinusLimit: float32(-s.Limit),
		layout.Tiny: backend.Tiny, layout.RestartRatio: backend.RestartRatio, layout.FoldBelow: backend.FoldBelow,
		layout.MaxRun: backend.MaxRun, layout.GaugeRate: backend.GaugeRate, layout.GaugeKeep: 1 - backend.GaugeRate,
		layout.ErrorFloor: backend.ErrorFloor, layout.JumpFloor: backend.JumpFloor, layout.GapReach: backend.GapReach,
		layout.ControlCap: backend.ControlCap, layout.MinusControlCap: -backend.ControlCap, layout.LeastExponent: -120,
		layout.SpentRun: backend.SpentRun, layout.GrossSquare: backend.GrossSquare, layout.ImpulseShare: backend.ImpulseShare,
		layout.RidgeShare: backend.RidgeShare, layout.LinearGain: float32(1 / math.Sqrt(float64(s.Inputs()))),
	}
	for i, v := range sine {
		c[layout.Sine+i] = float32(v * math.Sqrt(2/float64(max(s.Cosines, 1))))
	}
	for i, v := range exp2 {
		c[layout.Exp2+i] = float32(v)
	}
	return c
}
