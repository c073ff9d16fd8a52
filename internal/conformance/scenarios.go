package conformance

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/backend"
)

// stage is a trained filter and its next samples, for a scenario to change.
type stage struct {
	*backend.State
	shape    backend.Shape
	filter   *backend.Filter
	in       []float32
	channels int
}

func (s stage) target(t int) *float32 { return &s.in[t*s.channels+s.filter.Target] }

// input is the filter's last input channel, or its target if it has none.
func (s stage) input(t int) *float32 {
	if n := len(s.filter.Inputs); n > 0 {
		return &s.in[t*s.channels+s.filter.Inputs[n-1]]
	}
	return s.target(t)
}

// channel is the state that goes with input.
func (s stage) channel() *backend.Channel {
	if n := len(s.Inputs); n > 0 {
		return &s.Inputs[n-1]
	}
	return &s.Target
}

// scenarios make each guard and each branch of the step fire. Each is one filter of the same backend.
var scenarios = []struct {
	name string
	set  func(stage)
}{
	{"trained", func(stage) {}},
	{"new", func(s stage) {
		fresh := s.shape.NewState()
		s.CopyFrom(&fresh)
	}},
	{"other settings", func(s stage) {
		s.filter.Forget, s.filter.Ridge, s.filter.Rate = 0.875, 0.125, 0.5
		s.filter.Gamma *= 2
	}},
	{"no ridge, no forgetting", func(s stage) { s.filter.Forget, s.filter.Ridge, s.Delta = 1, 0, 0 }},
	{"decay about to fold", func(s stage) {
		s.filter.Forget, s.Decay = 0.875, 1.125*backend.FoldBelow
		floats.Scale(1/s.Decay, s.Matrix)
	}},
	{"restart of the direction", func(s stage) { floats.Scale(1e-6, s.S) }},
	{"negative curvature", func(s stage) {
		shift := 30 + floats.Norm(s.Matrix, 2)*2
		for i := range s.P {
			s.Matrix[i*(i+1)/2+i] -= shift
		}
	}},
	{"ridge at its floor", func(s stage) {
		s.filter.Ridge, s.Delta = 1.0/64, 0
		floats.Scale(64, s.Matrix)
	}},
	{"zero direction", func(s stage) { clear(s.P) }},
	{"zero residual", func(s stage) { clear(s.S) }},
	{"outlier in the target", func(s stage) { *s.target(0) = 1e6 }},
	{"impulse", func(s stage) { *s.input(0) -= 40 }},
	{"impulse, repair off", func(s stage) { *s.input(0), s.filter.Threshold = 20, math.Inf(1) }},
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
		s.channel().Variance, s.channel().Scale, s.filter.Threshold = backend.ErrorFloor/4, 0, 0.5
	}},
	{"missing target", func(s stage) { *s.target(0), *s.target(2) = missing, float32(math.Inf(-1)) }},
	{"missing input", func(s stage) { *s.input(0), *s.input(1) = float32(math.Inf(1)), missing }},
	{"far into a gap", func(s stage) { *s.target(0), s.Held = missing, 9 }},
	{"tesla", func(s stage) {
		s.channel().Calibration = backend.Calibration{Centre: 3e-13, Scale: 1e-13}
		for t := range len(s.in) / s.channels {
			*s.input(t) = *s.input(t)*1e-13 + 3e-13
		}
	}},
	{"no scale yet", func(s stage) { s.Target.Calibration = backend.Calibration{Centre: 7} }},
}
