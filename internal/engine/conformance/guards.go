package conformance

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// guardCases check the guards that a comparison within roundings cannot see.
func guardCases() []Case {
	cases := []Case{
		{"guards/no gradient", checkNoGradient},
		{"guards/overflow in the last row", checkOverflowInLastRow},
		{"guards/a row more than a tile", checkRowAfterTile},
	}
	// The first shape shares a warp among several filters, and the second keeps its matrix in device memory.
	for _, shape := range []backend.Shape{wired(backend.Cauchy, 12, 0, 3), wired(backend.Cauchy, 130, 2, 2)} {
		for _, guard := range []struct {
			name  string
			check func(backend.Factory, backend.Shape) error
		}{
			{"fold", checkFold}, {"sick weights", checkSickWeights}, {"sick residual", checkSickResidual}, {"sick at rest", checkSickAtRest},
		} {
			cases = append(cases, Case{"guards/" + guard.name + "," + describe(shape), func(f backend.Factory) error { return guard.check(f, shape) }})
		}
	}
	return cases
}

// checkFold wants the pending decay multiplied into R in the step that takes it below FoldBelow.
func checkFold(factory backend.Factory, shape backend.Shape) error {
	t, err := staged(shape, []scenario{{"about to fold", stage.aboutToFold}}, 1)
	if err != nil {
		return err
	}
	got, err := t.run(factory)
	if err != nil {
		return err
	}
	if decay := got.states[0].Decay; !(decay >= backend.FoldBelow) {
		return fmt.Errorf("a decay of %g is still pending", decay)
	}
	return nil
}

// sickWeights make the next w·z not finite. Each leaves a decay pending, which a reset must drop.
var sickWeights = []scenario{
	{"NaN", func(s stage) { s.W[len(s.W)-1], s.Decay = math.NaN(), 0.5 }},
	{"+Inf", func(s stage) { s.W[len(s.W)-1], s.Decay = math.Inf(1), 0.5 }},
	{"−Inf", func(s stage) { s.W[len(s.W)-1], s.Decay = math.Inf(-1), 0.5 }},
}

// checkSickWeights wants a sum that is not finite to count as 0, and even a frozen model to be cleared.
func checkSickWeights(factory backend.Factory, shape backend.Shape) error {
	t, err := staged(shape, sickWeights, 1)
	if err != nil {
		return err
	}
	t.mode = backend.Frozen
	got, err := t.run(factory)
	if err != nil {
		return err
	}
	for i := range t.start {
		clear(t.start[i].W)
	}
	want, err := t.run(factory)
	if err != nil {
		return err
	}
	if !slices.Equal(got.out, want.out) {
		return fmt.Errorf("the outputs are %v, and with w = 0 they are %v", got.out, want.out)
	}
	return allJustReset(got.states)
}

// checkSickResidual wants the reset in the step that meets the value, before any prediction shows it.
func checkSickResidual(factory backend.Factory, shape backend.Shape) error {
	t, err := staged(shape, []scenario{{"NaN", func(s stage) { s.S[0] = math.NaN() }}}, 1)
	if err != nil {
		return err
	}
	got, err := t.run(factory)
	if err != nil {
		return err
	}
	return allJustReset(got.states)
}

func allJustReset(states []backend.State) error {
	for i, st := range states {
		size := floats.Norm(slices.Concat(st.W, st.S, st.P, st.Matrix), 1)
		if st.Resets != 1 || size != 0 || st.Decay != 1 || st.Delta != 0 {
			return fmt.Errorf("filter %d has %d resets, a model of size %g, a decay of %g and δ = %g, want one reset and a new model",
				i, st.Resets, size, st.Decay, st.Delta)
		}
	}
	return nil
}

// checkSickAtRest wants no reset in a filter that runs ahead, or that is idle beside one that is not.
func checkSickAtRest(factory backend.Factory, shape backend.Shape) error {
	sickWeight := sickWeights[0].set
	sickResidual := func(s stage) { s.S[0] = math.NaN() }
	ahead, err := staged(shape, []scenario{{"sick", sickWeight}, {"healthy", func(stage) {}}}, 3)
	if err != nil {
		return err
	}
	idle, err := staged(shape, []scenario{{"sick", sickResidual}, {"healthy", func(stage) {}}}, 3)
	if err != nil {
		return err
	}
	idle.lengths = []int{0, 3}
	idleFrozen := ahead
	idleFrozen.mode, idleFrozen.lengths = backend.Frozen, []int{0, 3}
	ahead.mode = backend.Ahead
	for _, t := range []trial{ahead, idle, idleFrozen} {
		got, err := t.run(factory)
		if err != nil {
			return err
		}
		if st := got.states[0]; st.Resets != 0 || floats.Norm(st.Matrix, 1) == 0 || floats.Norm(st.P, 1) == 0 {
			return fmt.Errorf("in mode %d with lengths %v, the model was cleared", t.mode, t.lengths)
		}
	}
	return nil
}

// checkNoGradient wants no control step where z = 0, which a lone cosine at a quarter turn gives.
func checkNoGradient(factory backend.Factory) error {
	spec := newSpec(textbook(backend.ControlRegress, 1, 0, 1), 1)
	clear(spec.Maps[0].Freq)
	spec.Maps[0].Phase[0] = 0.25
	got, err := trial{spec: spec, in: []float32{1, 1}}.run(factory)
	if err != nil {
		return err
	}
	if st := got.states[0]; st.Resets != 0 || st.W[0] != 0 {
		return fmt.Errorf("w is %g after %d resets, want it left at 0", st.W[0], st.Resets)
	}
	return nil
}

// checkOverflowInLastRow wants a filter that has ended left alone while its neighbour goes on. Its weights
// overflow as it learns its last sample, which only its next prediction may show.
func checkOverflowInLastRow(factory backend.Factory) error {
	overflow := func(s stage) { s.filter().Rate, *s.target(0) = math.MaxFloat32, 100 }
	// There are enough neighbours for one to be on the same device.
	filters := slices.Repeat([]scenario{{"healthy", func(stage) {}}}, 8)
	filters[0] = scenario{"overflow", overflow}
	t, err := staged(wired(backend.LMS, 12, 0, 3), filters, 2)
	if err != nil {
		return err
	}
	t.lengths = slices.Repeat([]int{2}, len(filters))
	t.lengths[0] = 1
	got, err := t.run(factory)
	if err != nil {
		return err
	}
	if resets := got.states[0].Resets; resets != 0 {
		return fmt.Errorf("%d resets after the filter's last row", resets)
	}
	return nil
}

// checkRowAfterTile ends a block one row past each power of two, where a backend's buffers may be just full.
func checkRowAfterTile(factory backend.Factory) error {
	spec := newSpec(wired(backend.LMS, 4, 0, 3), 8)
	for rows := 2; rows <= 512; rows *= 2 {
		in := signals(spec, rows+1, 6)
		if err := sameOutcome(factory, trial{spec: spec, in: in}, trial{spec: spec, in: in, blocks: []int{rows}}); err != nil {
			return fmt.Errorf("in a block of %d rows: %w", rows+1, err)
		}
	}
	return nil
}
