package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

const (
	// roundings is how many float32 roundings of its terms a value may be off by.
	roundings = 16
	// shakes is how many disturbed runs of the reference measure the effect of one rounding.
	shakes = 6
	// A shape with more than largeShape numbers in its matrix and map is compared in one mode.
	largeShape = 40_000
	// One with more than hugeShape is there for its size, and leaves the guards to smaller shapes.
	hugeShape = 60_000
)

// checkSteps compares one step, and three in each mode, from each scenario, value by value.
func checkSteps(factory backend.Factory, shape backend.Shape, _ Size) error {
	if numbers(shape) > hugeShape {
		return compareModes(factory, shape, modelScenarios)
	}
	return compareModes(factory, shape, scenarios)
}

func numbers(shape backend.Shape) int { return shape.Triangle() + shape.Cosines*len(shape.Taps) }

func compareModes(factory backend.Factory, shape backend.Shape, scenarios []scenario) error {
	all, err := staged(shape, scenarios, 3)
	if err != nil {
		return err
	}
	first, frozen, ahead := all, all, all
	first.in = all.in[:all.spec.Channels]
	frozen.mode = backend.Frozen
	ahead.mode, ahead.changes = backend.Ahead, nil
	trials := []trial{first, all, frozen, ahead}
	if numbers(shape) > largeShape {
		trials = []trial{all}
	}
	for _, t := range trials {
		if err := compare(factory, t, scenarios); err != nil {
			return fmt.Errorf("%d steps %s: %w", t.rows(), []string{"learning", "frozen", "ahead"}[t.mode], err)
		}
	}
	return nil
}

// checkBounds compares one frozen step from each extreme.
func checkBounds(factory backend.Factory, shape backend.Shape, _ Size) error {
	t, err := staged(shape, extremes, 1)
	if err != nil {
		return err
	}
	t.mode = backend.Frozen
	return compare(factory, t, extremes)
}

// staged returns a trial with a filter for each scenario.
func staged(shape backend.Shape, scenarios []scenario, rows int) (t trial, err error) {
	t.spec = newSpec(shape, len(scenarios))
	if t.start, err = trained(t.spec, max(60, slices.Max(shape.Depths()))); err != nil {
		return t, err
	}
	t.in = signals(t.spec, rows, 2)
	for i, s := range scenarios {
		s.set(stage{&t.start[i], shape, &t, i})
		rewrite(&t.start[i], round)
	}
	return t, nil
}

// compare allows each field what some roundings of its terms can do to it. Terms that cancel make that
// far more than a rounding of the result, so it is measured: the reference runs again with all that
// each step starts from moved by a rounding.
func compare(factory backend.Factory, t trial, scenarios []scenario) error {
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
		o, err := runShaken(t, rng)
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

// runShaken runs the reference one step at a time, each from a shaken state.
func runShaken(t trial, rng *rand.Rand) (outcome, error) {
	all, stride := outcome{states: copies(t.spec, t.start)}, 1
	if t.mode == backend.Ahead {
		// Running ahead leaves no state to go on from.
		stride = t.rows()
	}
	for row := 0; row < t.rows(); row += stride {
		b := t.cut(row, row+stride)
		o, err := trial{spec: shake(t.spec, all.states, rng), start: all.states, in: b.In, mode: t.mode, changes: b.Changes}.run(reference)
		if err != nil {
			return all, err
		}
		all = all.then(o)
	}
	return all, nil
}

// shake moves the states, and in a copy of the spec the settings and the cosines' angles, by up to a
// float32 rounding.
func shake(spec backend.Spec, states []backend.State, rng *rand.Rand) backend.Spec {
	noise := func() float64 { return eps * (2*rng.Float64() - 1) }
	nudge := func(v float64) float64 { return v * (1 + noise()) }
	// The roundings in a sum of n terms add up like a random walk. That of an inner product moves α or β,
	// and so all elements of a vector the same way.
	inSum := func(n int) float64 { return noise() * math.Sqrt(float64(n)) / 2 }
	for i := range states {
		st := &states[i]
		rewrite(st, nudge)
		floats.Scale(1+inSum(len(st.S)), st.S)
	}
	spec.Filters, spec.Maps = slices.Clone(spec.Filters), slices.Clone(spec.Maps)
	for i := range spec.Filters {
		f := &spec.Filters[i]
		f.Forget, f.Gamma, f.Ridge, f.Rate = nudge(f.Forget), nudge(f.Gamma), nudge(f.Ridge), nudge(f.Rate)
	}
	for i := range spec.Maps {
		phase := slices.Clone(spec.Maps[i].Phase)
		for j := range phase {
			phase[j] += inSum(len(spec.Shapes[0].Taps) + 1)
		}
		spec.Maps[i].Phase = phase
	}
	return spec
}
