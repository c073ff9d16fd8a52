package conformance

import (
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

var gradientRules = []backend.Rule{backend.LMS, backend.Correntropy, backend.ControlRegress, backend.ControlClassify}

// wired is a filter of m features with the default settings. With no inputs it predicts its own channel.
func wired(rule backend.Rule, m, inputs, lags int) backend.Shape {
	return tapped(rule, m, consecutive(inputs, lags))
}

func consecutive(inputs, lags int) []backend.Tap {
	if inputs == 0 {
		return backend.OwnPast(lags, 1)
	}
	return backend.FromInputs(inputs, lags)
}

func tapped(rule backend.Rule, m int, taps []backend.Tap) backend.Shape {
	return backend.Shape{
		Rule: rule, Cosines: m - len(taps) - 1, Linear: true, Taps: taps, Horizon: 1, Change: taps[0].Source == backend.Target, Limit: 1e4,
	}
}

// taps takes the lags of each source in turn, the target's first.
func taps(lags ...[]int) (list []backend.Tap) {
	for source, own := range lags {
		for _, lag := range own {
			list = append(list, backend.Tap{Source: source, Lag: lag})
		}
	}
	return list
}

// Wirings that are not runs of consecutive lags.
var (
	seasonal = taps([]int{1, 2, 24, 25, 50})
	feedback = taps([]int{1, 2, 3}, []int{0, 1, 2})
	// scattered is in no order, and has an input that is read only at lag 0, and one that is never read there.
	scattered = slices.Concat(taps(nil, []int{9, 2}, []int{0}), taps([]int{7, 1}, nil, nil, []int{0, 31}))
)

// textbook is the paper's filter: cosines alone.
func textbook(rule backend.Rule, m, inputs, lags int) backend.Shape {
	return backend.Shape{Rule: rule, Cosines: m, Taps: consecutive(inputs, lags), Horizon: 1, Limit: 1e15}
}

// forecasting moves every tap back for a horizon.
func forecasting(s backend.Shape, horizon int) backend.Shape {
	s.Horizon, s.Taps = horizon, slices.Clone(s.Taps)
	for j := range s.Taps {
		s.Taps[j].Lag += horizon - 1
	}
	return s
}

func finishing(s backend.Shape, finish backend.Finish) backend.Shape {
	s.Finish = finish
	return s
}

func widening(s backend.Shape) backend.Shape {
	s.Widening = 9
	return s
}

func describe(s backend.Shape) string {
	rules := []string{"cauchy", "squared", "lms", "correntropy", "control", "classifier", "kalman"}
	inputs := s.Sources() - 1
	name := fmt.Sprintf("%s,m=%d,sources=%d", rules[s.Rule], s.Features(), inputs)
	lags := len(s.Taps) / max(inputs, 1)
	if slices.Equal(s.Taps, forecasting(backend.Shape{Taps: consecutive(inputs, lags)}, s.Horizon).Taps) {
		name += fmt.Sprintf(",lags=%d", lags)
	} else {
		name += fmt.Sprintf(",taps=%d", len(s.Taps))
	}
	if s.Horizon > 1 {
		name += fmt.Sprintf(",horizon=%d", s.Horizon)
	}
	if !s.Linear {
		name += ",textbook"
	}
	if s.Paired {
		name += ",paired"
	}
	if s.Centred {
		name += ",centred"
	}
	if s.Widening > 0 {
		name += ",widening"
	}
	if s.Capped {
		name += ",capped"
	}
	return name + []string{backend.Repaired: ",repaired", backend.Residual: ",residual", backend.Explained: ",explained"}[s.Finish]
}

// stepShapes stands on both sides of every size at which a backend may change its kernel or its tiling.
func stepShapes(size Size) []backend.Shape {
	const cg = backend.Cauchy
	shapes := []backend.Shape{
		textbook(cg, 1, 0, 1), textbook(cg, 3, 1, 2), textbook(cg, 50, 2, 1), textbook(cg, 60, 0, 7),
		wired(cg, 9, 0, 8), wired(cg, 64, 3, 5), wired(cg, 64, 0, 40), wired(cg, 110, 35, 2),
		forecasting(wired(cg, 64, 0, 8), 2), forecasting(wired(cg, 20, 0, 3), 45), forecasting(wired(cg, 140, 0, 8), 3),
		wired(backend.Squared, 64, 0, 8), textbook(backend.Squared, 135, 2, 2),
		tapped(cg, 30, seasonal), tapped(cg, 64, feedback), tapped(cg, 14, scattered), forecasting(tapped(cg, 40, feedback), 3),
		tapped(cg, 6, seasonal), tapped(cg, 8, scattered), tapped(cg, 20, taps([]int{1, 2, 3, 23, 24, 25, 168}, []int{0, 1, 2, 3, 4, 5}, []int{0, 2, 4, 6, 8, 10})),
		finishing(wired(cg, 64, 0, 8), backend.Repaired), finishing(tapped(cg, 20, feedback), backend.Repaired),
		finishing(wired(cg, 12, 2, 2), backend.Residual), finishing(wired(cg, 12, 0, 2), backend.Residual),
	}
	for _, m := range []int{15, 16, 17, 32, 33, 48, 50, 60, 64, 65, 96, 100, 128, 129, 258} {
		shapes = append(shapes, wired(cg, m, 0, 8))
	}
	for _, rule := range gradientRules {
		shapes = append(shapes, wired(rule, 64, 2, 3), textbook(rule, 301, 4, 1))
	}
	shapes = append(shapes, wired(backend.LMS, 64, 0, 8), forecasting(wired(backend.ControlRegress, 37, 0, 5), 4))
	shapes = append(shapes, capped(wired(backend.LMS, 20, 0, 3)), finishing(capped(wired(backend.Correntropy, 20, 1, 2)), backend.Explained))
	shapes = append(shapes, widening(wired(cg, 64, 0, 8)), widening(forecasting(tapped(cg, 20, feedback), 2)))
	if size == Full {
		shapes = append(shapes,
			wired(cg, backend.MaxMatrixFeatures, 0, 8), wired(cg, 129, 1, 37),
			wired(backend.LMS, 600, backend.MaxTaps, 1), wired(backend.LMS, 600, 0, backend.MaxTaps),
			wired(backend.Correntropy, backend.MaxFeatures, 0, 4))
	}
	return shapes
}

func boundShapes() []backend.Shape {
	own, inputs := wired(backend.Cauchy, 4, 0, 3), wired(backend.Cauchy, 5, 2, 2)
	wide := wired(backend.LMS, 3, 0, 2)
	wide.Limit = 1e15
	return []backend.Shape{own, inputs, wide, finishing(own, backend.Repaired), finishing(inputs, backend.Residual)}
}

func resetShapes() []backend.Shape {
	return []backend.Shape{
		wired(backend.Cauchy, 16, 0, 4), wired(backend.Cauchy, 64, 0, 8), wired(backend.Cauchy, 100, 2, 2),
		wired(backend.Cauchy, 130, 0, 8), wired(backend.LMS, 64, 0, 8), centred(wired(backend.Cauchy, 12, 1, 2), backend.Explained),
	}
}

func sumShapes(size Size) []backend.Shape {
	shapes := []backend.Shape{textbook(backend.Cauchy, 12, 2, 1), textbook(backend.Cauchy, 64, 3, 1)}
	if size == Full {
		shapes = append(shapes, textbook(backend.Cauchy, 100, 3, 1), textbook(backend.Cauchy, 150, 3, 1))
	}
	return shapes
}

func mseShapes(size Size) []backend.Shape {
	if size == Tiny {
		return []backend.Shape{wired(backend.Cauchy, 16, 0, 3)}
	}
	return []backend.Shape{
		wired(backend.Cauchy, 64, 0, 8), textbook(backend.Cauchy, 50, 2, 2), wired(backend.Squared, 24, 0, 4),
		wired(backend.Correntropy, 64, 0, 4), wired(backend.ControlRegress, 64, 2, 2),
	}
}

func feedingShapes(size Size) []backend.Shape {
	shapes := []backend.Shape{
		wired(backend.Cauchy, 64, 0, 8), wired(backend.Cauchy, 14, 2, 2), forecasting(wired(backend.Cauchy, 24, 0, 4), 3),
		tapped(backend.Cauchy, 8, scattered), forecasting(tapped(backend.Cauchy, 40, feedback), 3),
		wired(backend.Correntropy, 40, 0, 8), finishing(wired(backend.Cauchy, 12, 0, 3), backend.Repaired), tapped(backend.LMS, 20, scattered),
		centred(wired(backend.Cauchy, 7, 2, 2), backend.Explained),
	}
	if size == Full {
		shapes = append(shapes, wired(backend.Cauchy, 50, 3, 4), wired(backend.Cauchy, 100, 0, 8),
			wired(backend.Squared, 128, 0, 8), wired(backend.Cauchy, 150, 0, 8), textbook(backend.ControlClassify, 300, 2, 1))
	}
	return shapes
}

func aheadShapes() []backend.Shape {
	return []backend.Shape{
		finishing(wired(backend.Cauchy, 12, 0, 3), backend.Repaired), forecasting(tapped(backend.Cauchy, 16, seasonal), 4),
		tapped(backend.LMS, 16, feedback), centred(tapped(backend.Cauchy, 16, feedback), backend.Prediction),
	}
}

func wiringShapes(size Size) []backend.Shape {
	shapes := []backend.Shape{finishing(wired(backend.Cauchy, 14, 2, 2), backend.Residual), tapped(backend.Cauchy, 20, scattered)}
	if size == Full {
		shapes = append(shapes, wired(backend.Cauchy, 64, 1, 8), wired(backend.LMS, 100, 3, 1))
	}
	return shapes
}

func hardShapes(size Size) []backend.Shape {
	return []backend.Shape{wired(backend.Cauchy, size.pick(16, 64), 0, 8)}
}
