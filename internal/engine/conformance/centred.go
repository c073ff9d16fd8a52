package conformance

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

func centred(s backend.Shape, finish backend.Finish) backend.Shape {
	s.Centred, s.Change, s.Finish = true, false, finish
	return s
}

func capped(s backend.Shape) backend.Shape {
	s.Capped = true
	return s
}

func centredShapes(size Size) []backend.Shape {
	const cg, explained = backend.Cauchy, backend.Explained
	shapes := []backend.Shape{
		centred(wired(cg, 5, 2, 2), explained), centred(wired(cg, 24, 1, 1), backend.Prediction), centred(wired(cg, 64, 1, 8), explained),
		centred(wired(backend.Squared, 135, 2, 3), backend.Prediction), centred(capped(wired(backend.Correntropy, 30, 2, 2)), explained),
		centred(tapped(cg, 20, feedback), backend.Prediction), centred(wired(cg, 4, 3, 1), explained),
	}
	if size == Full {
		shapes = append(shapes, centred(wired(cg, 36, 1, 3), backend.Prediction), centred(wired(cg, 100, 3, 2), explained),
			centred(wired(backend.LMS, backend.MaxCentredFeatures, 1, 2), explained))
	}
	return shapes
}

// centredScenarios make each branch of a centred filter's step fire.
var centredScenarios = slices.Concat(scenarios[:5], []scenario{
	{"first sample missing", func(s stage) {
		s.Clear()
		*s.target(0) = missing
	}},
	{"first sample far out", func(s stage) {
		s.Clear()
		*s.target(0), *s.input(0), s.filter().Threshold = -9, 20, 1e6
	}},
	{"missing target", func(s stage) { *s.target(1) = missing }},
	{"young", func(s stage) { s.Age = 1 }},
	{"last row of the rest", func(s stage) { s.Age = backend.RestRows - 1 }},
	{"oldest", func(s stage) { s.Age = backend.OldestAge - 1 }},
	{"just stale", func(s stage) { s.Best = s.Size / (1.05 * backend.StaleRatio) }},
	{"not quite stale", func(s stage) { s.Best = s.Size / (0.95 * backend.StaleRatio) }},
	{"outlier in the target", func(s stage) { *s.target(0) = 300 }},
	{"great leverage", func(s stage) { *s.input(0), s.filter().Threshold = 40, 1e6 }},
	{"given γ", func(s stage) { s.filter().Gamma = 0.75 }},
	{"size at its floor, and no features", func(s stage) {
		clear(s.W)
		*s.target(0), s.TargetMean, s.Size, s.Best = 0, 0, backend.SizeFloor, backend.SizeFloor
	}},
	{"output past its limits", func(s stage) { floats.Scale(1e6, s.Smooth) }},
	{"new units for the target", func(s stage) { s.change(1, backend.Target, backend.Rescale, 0.5, 2) }},
	{"new units for the target, with a given γ", func(s stage) {
		s.filter().Gamma = 0.75
		s.change(1, backend.Target, backend.Rescale, 0.5, 2)
	}},
	{"far larger units for the target", func(s stage) { s.change(3, backend.Target, backend.Rescale, 0, 0x1p20) }},
	{"far smaller units for the target", func(s stage) { s.change(3, backend.Target, backend.Rescale, 0, 0x1p-20) }},
	{"larger units for an input", func(s stage) { s.change(1, s.last(), backend.Rescale, -0.25, 4) }},
	{"smaller units for an input", func(s stage) { s.change(0, 1, backend.Rescale, 0.25, 0.75) }},
	{"an input loses its scale", func(s stage) { s.change(1, s.last(), backend.Rescale, 0.25, 0) }},
	{"new units for all at once", func(s stage) {
		for source := range s.Sources {
			s.change(1, source, backend.Rescale, 0.25, 1.5+float64(source))
		}
	}},
	{"converted, and then cleared", func(s stage) {
		s.change(1, backend.Target, backend.Rescale, 0.25, 2)
		s.change(1, s.last(), backend.Relearn, 0.25, 2)
	}},
})

// checkCentred compares three steps from each of those, learning, frozen and ahead.
func checkCentred(factory backend.Factory, shape backend.Shape, _ Size) error {
	return compareModes(factory, shape, centredScenarios)
}
