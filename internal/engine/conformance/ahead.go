package conformance

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// checkAhead runs far ahead. No state may move, and the targets must not matter. While the predictions stay
// within reach of the held value, they are those of a frozen run through a gap. A free run gives the same in any blocks.
func checkAhead(factory backend.Factory, shape backend.Shape, _ Size) error {
	// This is more rows than any backend steps at a time.
	const filters, rows = 3, 300
	spec := newSpec(shape, filters)
	start, err := trained(spec, 100)
	if err != nil {
		return err
	}
	for i := range start {
		// Small weights keep a free run near its start.
		floats.Scale(1.0/1024, start[i].W)
	}
	in := signals(spec, rows, 3)
	got, err := trial{spec: spec, start: start, in: in, mode: backend.Ahead, lengths: []int{rows, 5, rows}}.run(factory)
	if err != nil {
		return err
	}
	if err := allIdentical(outcome{states: got.states}, outcome{states: start}); err != nil {
		return fmt.Errorf("the state moved: %w", err)
	}

	free, err := trial{spec: spec, start: start, in: in, mode: backend.Ahead, freeRun: true, lengths: []int{rows, 5, rows}, blocks: []int{1, 7, 200}}.run(factory)
	if err != nil {
		return err
	}
	free.states = got.states
	if err := allIdentical(free, got); err != nil {
		return fmt.Errorf("a free run in several blocks: %w", err)
	}

	gap := slices.Clone(in)
	for t := range rows {
		for _, f := range spec.Filters {
			gap[t*spec.Channels+f.Target] = missing
		}
	}
	want, err := trial{spec: spec, start: start, in: gap, mode: backend.Frozen, lengths: []int{rows, 5, rows}}.run(factory)
	if err != nil {
		return err
	}
	want.states = got.states
	return allIdentical(got, want)
}
