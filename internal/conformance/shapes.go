package conformance

import (
	"fmt"

	"github.com/rffbank/rffbank/internal/backend"
)

var gradientRules = []backend.Rule{backend.LMS, backend.Correntropy, backend.ControlRegress, backend.ControlClassify}

// wired is a filter of m features with the default recipe. With no sources it predicts its own channel.
func wired(rule backend.Rule, m, sources, lags int) backend.Shape {
	s := backend.Shape{Rule: rule, Linear: true, Sources: sources, Lags: lags, Horizon: 1, Change: sources == 0, Limit: 1e4}
	s.Cosines = m - s.Inputs() - 1
	return s
}

// textbook is the paper's filter: cosines alone.
func textbook(rule backend.Rule, m, sources, lags int) backend.Shape {
	return backend.Shape{Rule: rule, Cosines: m, Sources: sources, Lags: lags, Horizon: 1, Limit: 1e15}
}

func ahead(s backend.Shape, horizon int) backend.Shape {
	s.Horizon = horizon
	return s
}

func describe(s backend.Shape) string {
	rules := []string{"cauchy", "squared", "lms", "correntropy", "control", "classifier"}
	name := fmt.Sprintf("%s,m=%d,sources=%d,lags=%d", rules[s.Rule], s.Features(), s.Sources, s.Lags)
	if s.Horizon > 1 {
		name += fmt.Sprintf(",horizon=%d", s.Horizon)
	}
	if !s.Linear {
		name += ",textbook"
	}
	return name
}

// stepShapes stands on both sides of every size at which a backend may change its kernel or its tiling.
func stepShapes(size Size) []backend.Shape {
	const cg = backend.Cauchy
	shapes := []backend.Shape{
		textbook(cg, 1, 0, 1), textbook(cg, 3, 1, 2), textbook(cg, 50, 2, 1), textbook(cg, 60, 0, 7),
		wired(cg, 9, 0, 8), wired(cg, 64, 3, 5), wired(cg, 64, 0, 40), wired(cg, 110, 35, 2),
		ahead(wired(cg, 64, 0, 8), 2), ahead(wired(cg, 20, 0, 3), 45), ahead(wired(cg, 140, 0, 8), 3),
		wired(backend.Squared, 64, 0, 8), textbook(backend.Squared, 135, 2, 2),
	}
	for _, m := range []int{15, 16, 17, 32, 33, 48, 50, 60, 64, 65, 96, 100, 128, 129, 258} {
		shapes = append(shapes, wired(cg, m, 0, 8))
	}
	for _, rule := range gradientRules {
		shapes = append(shapes, wired(rule, 64, 2, 3), textbook(rule, 301, 4, 1))
	}
	shapes = append(shapes, wired(backend.LMS, 64, 0, 8), ahead(wired(backend.ControlRegress, 37, 0, 5), 4))
	if size == Full {
		shapes = append(shapes,
			wired(cg, backend.MaxMatrixFeatures, 0, 8),
			wired(backend.LMS, 600, backend.MaxInputs, 1), wired(backend.LMS, 600, 0, backend.MaxInputs),
			wired(backend.Correntropy, backend.MaxFeatures, 0, 4))
	}
	return shapes
}

func resetShapes() []backend.Shape {
	return []backend.Shape{
		wired(backend.Cauchy, 16, 0, 4), wired(backend.Cauchy, 64, 0, 8), wired(backend.Cauchy, 100, 2, 2),
		wired(backend.Cauchy, 130, 0, 8), wired(backend.LMS, 64, 0, 8),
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
		wired(backend.Cauchy, 64, 0, 8), wired(backend.Cauchy, 14, 2, 2), ahead(wired(backend.Cauchy, 24, 0, 4), 3),
		wired(backend.Correntropy, 40, 0, 8),
	}
	if size == Full {
		shapes = append(shapes, wired(backend.Cauchy, 50, 3, 4), wired(backend.Cauchy, 100, 0, 8),
			wired(backend.Squared, 128, 0, 8), wired(backend.Cauchy, 150, 0, 8), textbook(backend.ControlClassify, 300, 2, 1))
	}
	return shapes
}

func hardShapes(size Size) []backend.Shape {
	return []backend.Shape{wired(backend.Cauchy, size.pick(16, 64), 0, 8)}
}
