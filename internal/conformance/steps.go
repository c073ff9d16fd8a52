package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/backend"
)

const (
	// roundings is how many float32 roundings of its terms a value may be off by.
	roundings = 16
	// shakes is how many disturbed runs of the reference measure the effect of one rounding.
	shakes = 6
)

// checkSteps compares one step, three steps and three frozen steps from each scenario, value by value.
func checkSteps(factory backend.Factory, shape backend.Shape, _ Size) error {
	const rows = 3
	spec := newSpec(shape, len(scenarios))
	large := shape.Triangle()+shape.Cosines*shape.Inputs() > 40_000
	states, err := trained(spec, max(60, shape.Depth()))
	if err != nil {
		return err
	}
	in := signals(spec, rows, 2)
	for i, s := range scenarios {
		s.set(stage{&states[i], shape, &spec.Filters[i], in, spec.Channels})
		rewrite(&states[i], round)
	}
	trials := []trial{
		{spec: spec, start: states, in: in[:spec.Channels]},
		{spec: spec, start: states, in: in},
		{spec: spec, start: states, in: in, frozen: true},
	}
	if large {
		trials = trials[1:2]
	}
	for _, t := range trials {
		if err := compare(factory, t); err != nil {
			return fmt.Errorf("%d steps (frozen: %t): %w", len(t.in)/spec.Channels, t.frozen, err)
		}
	}
	return nil
}

// compare allows each field what some roundings of its terms can do to it. Terms that cancel make that
// far more than a rounding of the result, so it is measured: the reference runs again with all that it
// starts from moved by a rounding.
func compare(factory backend.Factory, t trial) error {
	got, err := t.run(factory)
	if err != nil {
		return err
	}
	exact, err := t.run(reference)
	if err != nil {
		return err
	}
	want, rounding := make([][]field, len(scenarios)), make([][]float64, len(scenarios))
	for i := range want {
		want[i] = exact.fields(i)
		for _, f := range want[i] {
			rounding[i] = append(rounding[i], eps*floats.Norm(f.values, math.Inf(1)))
		}
	}
	rng := rand.New(rand.NewPCG(3, 3))
	for range shakes {
		o, err := shake(t, rng).run(reference)
		if err != nil {
			return err
		}
		for i := range want {
			for k, f := range o.fields(i) {
				rounding[i][k] = max(rounding[i][k], floats.Distance(f.values, want[i][k].values, math.Inf(1)))
			}
		}
	}
	for i := range want {
		for k, f := range got.fields(i) {
			if err := within(f, want[i][k].values, roundings*rounding[i][k]); err != nil {
				return fmt.Errorf("%s: %w", scenarios[i].name, err)
			}
		}
	}
	return nil
}

// within fails on a NaN, whichever side it is on.
func within(got field, want []float64, tolerance float64) error {
	for j, v := range got.values {
		if !(math.Abs(v-want[j]) <= tolerance) {
			return fmt.Errorf("%s[%d] is %.9g, want %.9g within %.2g", got.name, j, v, want[j], tolerance)
		}
	}
	return nil
}

// shake moves the state, the settings and each cosine's angle by up to a float32 rounding.
func shake(t trial, rng *rand.Rand) trial {
	nudge := func(v float64) float64 { return v * (1 + eps*(2*rng.Float64()-1)) }
	start := t.spec.NewStates(len(t.start), true)
	for i := range start {
		start[i].CopyFrom(&t.start[i])
		rewrite(&start[i], nudge)
	}
	t.start, t.spec.Filters, t.spec.Maps = start, slices.Clone(t.spec.Filters), slices.Clone(t.spec.Maps)
	for i := range t.spec.Filters {
		f := &t.spec.Filters[i]
		f.Forget, f.Gamma, f.Ridge, f.Rate = nudge(f.Forget), nudge(f.Gamma), nudge(f.Ridge), nudge(f.Rate)
	}
	for i := range t.spec.Maps {
		phase := slices.Clone(t.spec.Maps[i].Phase)
		for j := range phase {
			phase[j] += nudge(1) - 1
		}
		t.spec.Maps[i].Phase = phase
	}
	return t
}
