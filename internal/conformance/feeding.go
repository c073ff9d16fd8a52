package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rffbank/rffbank/internal/backend"
)

// checkFeeding wants the same bits whatever the block sizes, the other filters and a stop to save the state.
func checkFeeding(factory backend.Factory, shape backend.Shape, size Size) error {
	filters, rows := size.pick(5, 41), size.pick(72, 700)
	spec := newSpec(shape, filters)
	for i := range spec.Filters {
		// The first filters share a map, as most do in practice, and the rest do not.
		if i < filters/2 {
			spec.Filters[i].Map = 0
		}
		spec.Filters[i].Forget = []float64{0.999, 0.8, 0.97}[i%3]
	}
	in, rng := signals(spec, rows, 7), rand.New(rand.NewPCG(7, 7))
	for range len(in) / 40 {
		in[rng.IntN(len(in))] = missing
		in[rng.IntN(len(in))] += 30
	}
	whole, err := trial{spec: spec, in: in}.run(factory)
	if err != nil {
		return err
	}

	for _, blocks := range [][]int{{1}, {3, 1, 33, 2, 64, 257}} {
		o, err := trial{spec: spec, in: in, blocks: blocks}.run(factory)
		if err == nil {
			err = allIdentical(o, whole)
		}
		if err != nil {
			return fmt.Errorf("in blocks of %v: %w", blocks, err)
		}
	}
	if err := checkResume(factory, trial{spec: spec, in: in}, whole); err != nil {
		return fmt.Errorf("after export and import: %w", err)
	}

	picked := []int{filters - 1, 0, 3}
	few := spec
	few.Filters = nil
	for _, i := range picked {
		few.Filters = append(few.Filters, spec.Filters[i])
	}
	o, err := trial{spec: few, in: in}.run(factory)
	if err != nil {
		return err
	}
	for k, i := range picked {
		if err := identical(o, k, whole, i); err != nil {
			return fmt.Errorf("filter %d among other neighbours: %w", i, err)
		}
	}
	return checkPartialTransfer(factory, spec, whole.states)
}

func checkResume(factory backend.Factory, t trial, whole outcome) error {
	cut := (len(t.in)/t.spec.Channels/2 + 1) * t.spec.Channels
	before, err := trial{spec: t.spec, in: t.in[:cut]}.run(factory)
	if err != nil {
		return err
	}
	after, err := trial{spec: t.spec, start: before.states, in: t.in[cut:]}.run(factory)
	if err != nil {
		return err
	}
	return allIdentical(outcome{slices.Concat(before.out, after.out), slices.Concat(before.scores, after.scores), after.states}, whole)
}

// checkPartialTransfer moves two filters to other places without their matrices, as recalibration does.
func checkPartialTransfer(factory backend.Factory, spec backend.Spec, states []backend.State) error {
	b, err := factory(spec)
	if err != nil {
		return err
	}
	defer b.Close()
	moved, got, want := spec.NewStates(2, false), spec.NewStates(len(states), true), spec.NewStates(len(states), true)
	for i := range want {
		want[i].CopyFrom(&states[i])
	}
	if err := b.Import(0, states); err != nil {
		return err
	}
	if err := b.Export(3, moved); err != nil {
		return err
	}
	if err := b.Import(1, moved); err != nil {
		return err
	}
	for k := range moved {
		want[1+k].CopyFrom(&states[3+k])
		clear(want[1+k].Matrix)
	}
	if err := b.Export(0, got); err != nil {
		return err
	}
	if err := allIdentical(outcome{states: got}, outcome{states: want}); err != nil {
		return fmt.Errorf("after moving two states without matrices: %w", err)
	}
	return nil
}

func allIdentical(got, want outcome) error {
	for i := range want.states {
		if err := identical(got, i, want, i); err != nil {
			return fmt.Errorf("filter %d: %w", i, err)
		}
	}
	return nil
}

// identical compares filter i of got with filter j of want. A NaN equals nothing.
func identical(got outcome, i int, want outcome, j int) error {
	wanted := want.fields(j)
	for k, f := range got.fields(i) {
		for at, v := range f.values {
			if w := wanted[k].values[at]; v != w || math.Signbit(v) != math.Signbit(w) {
				return fmt.Errorf("%s[%d] is %.17g, want exactly %.17g", f.name, at, v, w)
			}
		}
	}
	return nil
}
