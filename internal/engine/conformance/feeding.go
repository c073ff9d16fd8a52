package conformance

import (
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/backend"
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
	in := damage(signals(spec, rows, 7), 7)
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
	return allIdentical(before.then(after), whole)
}

// checkPartialTransfer moves a scattered list of filters to other places, without their matrices.
func checkPartialTransfer(factory backend.Factory, spec backend.Spec, states []backend.State) error {
	b, err := factory(spec)
	if err != nil {
		return err
	}
	defer b.Close()
	all, from, to := everyFilter(spec), []int{len(states) - 1, 1}, []int{2, 0}
	moved, got, want := spec.NewStates(from, false), spec.NewStates(all, true), copies(spec, states)
	if err := b.Import(all, states); err != nil {
		return err
	}
	if err := b.Export(from, moved); err != nil {
		return err
	}
	if err := b.Import(to, moved); err != nil {
		return err
	}
	for k := range moved {
		want[to[k]].CopyFrom(&states[from[k]])
		clear(want[to[k]].Matrix)
	}
	if err := b.Export(all, got); err != nil {
		return err
	}
	if err := allIdentical(outcome{states: got}, outcome{states: want}); err != nil {
		return fmt.Errorf("after moving two states without matrices: %w", err)
	}
	return nil
}
