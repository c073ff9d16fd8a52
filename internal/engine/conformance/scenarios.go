package conformance

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// scenario is one filter of a backend, in a state of interest.
type scenario struct {
	name string
	set  func(stage)
}

// scenarios make each guard and each branch of the step fire.
var scenarios = slices.Concat(modelScenarios, guardScenarios)

// modelScenarios take each path that loops over the weights or the matrix.
var modelScenarios = []scenario{
	{"trained", func(stage) {}},
	{"new", func(s stage) {
		fresh := s.shape.NewState(false)
		s.CopyFrom(&fresh)
	}},
	{"other settings", func(s stage) {
		s.filter().Forget, s.filter().Ridge, s.filter().Rate = 0.875, 0.125, 0.5
		s.filter().Gamma *= 2
	}},
	{"no ridge, no forgetting", func(s stage) { s.filter().Forget, s.filter().Ridge, s.Delta = 1, 0, 0 }},
	{"decay about to fold", stage.aboutToFold},
	{"restart of the direction", func(s stage) { floats.Scale(1e-6, s.S) }},
	{"negative curvature", stage.bendDown},
	{"missing target", func(s stage) { *s.target(0), *s.target(2) = missing, float32(math.Inf(-1)) }},
}

var guardScenarios = []scenario{
	{"negative curvature in a gap", func(s stage) {
		s.bendDown()
		*s.target(0) = missing
	}},
	{"negative curvature along a tiny direction", func(s stage) {
		s.bendDown()
		floats.Scale(1e-17/max(floats.Norm(s.P, 2), 1e-9), s.P)
	}},
	{"no curvature", func(s stage) { s.alongOldestTap(1, 1, 0) }},
	{"tiny residual that stays tiny", func(s stage) {
		s.alongOldestTap(5e-16, 3e-15, 10)
		*s.target(0), s.filter().Forget = 0, 0.5
	}},
	{"ridge at its floor", func(s stage) {
		s.filter().Ridge, s.Delta = 1.0/64, 0
		floats.Scale(64, s.Matrix)
	}},
	{"zero direction", func(s stage) { clear(s.P) }},
	{"zero residual", func(s stage) { clear(s.S) }},
	{"outlier in the target", func(s stage) { *s.target(0) = 1e6 }},
	{"impulse", func(s stage) { *s.input(0) -= 40 }},
	{"impulse, repair off", func(s stage) { *s.input(0), s.filter().Threshold = 20, math.Inf(1) }},
	{"last impulse of a run", func(s stage) { *s.input(0), *s.input(1), s.channel().Run = 25, 25, backend.MaxRun-1 }},
	{"gross impulse after mild ones", func(s stage) { *s.input(0), *s.input(1), s.channel().Run = 200, 200, backend.MaxRun }},
	{"outlier after a spent run", func(s stage) { *s.input(0), s.channel().Variance, s.channel().Run = 14, 1, backend.SpentRun }},
	{"mild outlier after a gap", func(s stage) {
		*s.input(0), *s.input(1) = missing, 1
		s.channel().Variance, s.channel().Run = backend.ErrorFloor, backend.MaxRun-1
	}},
	{"gross impulse after a gap", func(s stage) { *s.input(0), *s.input(1), s.channel().Run = missing, 200, backend.MaxRun }},
	{"gap after a spent run", func(s stage) { *s.input(0), *s.input(1), s.channel().Run = missing, 200, backend.SpentRun }},
	{"gauge at its floor", func(s stage) {
		s.channel().Variance, s.channel().Scale, s.filter().Threshold = backend.ErrorFloor/4, 0, 0.5
	}},
	{"missing input", func(s stage) { *s.input(0), *s.input(1) = float32(math.Inf(1)), missing }},
	{"far below the held value in a gap", func(s stage) { *s.target(0), s.Held = missing, 9 }},
	{"far above the held value in a gap", func(s stage) { *s.target(0), s.Held = missing, -9 }},
	{"just mild", func(s stage) { s.outlier(3.9) }},
	{"just gross", func(s stage) { s.outlier(4.1) }},
	{"just within the threshold", func(s stage) { s.outlier(2.9) }},
	{"just past the threshold", func(s stage) { s.outlier(3.1) }},
	{"error gauge at its floor", func(s stage) {
		s.predict(0)
		*s.target(0), s.Sources[backend.Target].Variance = 0, backend.ErrorFloor
	}},
	{"large positive error", func(s stage) {
		s.predict(-2)
		*s.target(0) = 1
	}},
	{"large negative error", func(s stage) {
		s.predict(2)
		*s.target(0) = -1
	}},
	{"beyond the margin", func(s stage) {
		s.predict(2)
		*s.target(0) = 1
	}},
	{"direction just kept", func(s stage) { s.turning(0.6) }},
	{"direction just restarted", func(s stage) { s.turning(1.6) }},
	{"tiny direction", func(s stage) { floats.Scale(1e-17/max(floats.Norm(s.P, 2), 1e-9), s.P) }},
	{"tiny residual", func(s stage) { floats.Scale(1e-16/max(floats.Norm(s.S, 2), 1e-9), s.S) }},
	{"new units for the target", func(s stage) { s.change(1, backend.Target, backend.Relearn, 0.5, 2) }},
	{"new units, keeping the model", func(s stage) { s.change(0, s.last(), backend.Rescale, -0.25, 0.75) }},
	{"new units with no scale", func(s stage) { s.change(1, s.last(), backend.Rescale, 0.25, 0) }},
	{"new units twice", func(s stage) {
		s.change(1, s.last(), backend.Rescale, 1, 2)
		s.change(2, backend.Target, backend.Rescale, 0.5, 0.5)
	}},
	{"restart", func(s stage) {
		s.Resets = 3
		for source := range s.Sources {
			s.change(1, source, backend.Restart, 0.25, 2)
		}
	}},
	{"tesla", func(s stage) {
		s.channel().Calibration = backend.Calibration{Centre: 3e-13, Scale: 1e-13}
		for t := range s.trial.rows() {
			*s.input(t) = *s.input(t)*1e-13 + 3e-13
		}
	}},
	{"no scale yet", func(s stage) { s.Sources[backend.Target].Calibration = backend.Calibration{Centre: 7} }},
}

// extremes reach each bound on the size of a value. They are for frozen filters with no cosines, since an angle
// of thousands of turns has few digits left in float32.
var extremes = []scenario{
	{"sample over the limit", func(s stage) { *s.input(0), s.channel().Run = 3e15, backend.SpentRun }},
	{"sample under the limit", func(s stage) { *s.input(0), s.channel().Run = -3e15, backend.SpentRun }},
	{"prediction over the limit", func(s stage) { s.predict(3e4) }},
	{"prediction under the limit", func(s stage) { s.predict(-3e4) }},
	{"output over the largest float32", func(s stage) { s.huge(100, 0) }},
	{"output under the least float32", func(s stage) { s.huge(-100, 0) }},
	{"residual over the largest float32", func(s stage) { s.huge(-30, 3e38) }},
	{"residual under the least float32", func(s stage) { s.huge(30, -3e38) }},
	{"deviation over the largest float32", func(s stage) {
		s.huge(0, 0)
		s.Sources[backend.Target].Variance = 1e4
	}},
	{"new units past the limits", func(s stage) { s.change(1, s.last(), backend.Rescale, 0, 0x1p-70) }},
	{"largest score", func(s stage) {
		s.predict(0)
		*s.target(0), s.Sources[backend.Target].Gauge = 1e15, backend.Gauge{Variance: backend.ErrorFloor}
	}},
}
