package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// checkLengths gives each filter a length and changes of its own. Each must have the bits that it has when it
// is fed just its own rows, one at a time, and must be marked idle after them.
func checkLengths(factory backend.Factory, shape backend.Shape, size Size) error {
	filters, rows := size.pick(6, 37), size.pick(20, 300)
	spec, rng := newSpec(shape, filters), rand.New(rand.NewPCG(9, 9))
	start, err := trained(spec, 60)
	if err != nil {
		return err
	}
	t := trial{spec: spec, start: start, in: damage(signals(spec, rows, 9), 9)}
	for i := range filters {
		length := []int{rows, 0, rng.IntN(rows), rng.IntN(rows), 1}[i%5]
		t.lengths = append(t.lengths, length)
		t.changes = append(t.changes, someChanges(i, length, shape.Sources(), rng)...)
	}
	whole, err := t.run(factory)
	if err != nil {
		return err
	}
	for i, length := range t.lengths {
		if err := checkAlone(factory, t, whole, i); err != nil {
			return fmt.Errorf("filter %d, of length %d: %w", i, length, err)
		}
	}
	t.blocks = []int{7, 1, 70}
	cut, err := t.run(factory)
	if err != nil {
		return err
	}
	return allIdentical(cut, whole)
}

// someChanges returns up to three, anywhere from before the first row to after the last.
func someChanges(filter, length, sources int, rng *rand.Rand) (changes []backend.Change) {
	for range rng.IntN(4) {
		changes = append(changes, backend.Change{
			Filter: filter, Row: []int{0, length, rng.IntN(length + 1), rng.IntN(length + 1)}[rng.IntN(4)], Source: rng.IntN(sources),
			Kind: backend.ChangeKind(rng.IntN(3)), Units: backend.Calibration{Centre: round(rng.Float64()), Scale: round(1 + rng.Float64())},
		})
	}
	slices.SortFunc(changes, backend.CompareChanges)
	return slices.CompactFunc(changes, func(a, b backend.Change) bool { return backend.CompareChanges(a, b) == 0 })
}

func checkAlone(factory backend.Factory, t trial, whole outcome, i int) error {
	length, width := t.lengths[i], len(t.spec.Filters)
	alone := trial{spec: t.spec, start: t.start[i : i+1], in: t.in[:length*t.spec.Channels], blocks: []int{1}}
	alone.spec.Filters = t.spec.Filters[i : i+1]
	for _, c := range (&backend.Block{Changes: t.changes}).ChangesOf(i) {
		c.Filter = 0
		alone.changes = append(alone.changes, c)
	}
	want, err := alone.run(factory)
	if err != nil {
		return err
	}
	for at := length*width + i; at < len(whole.out); at += width {
		if !math.IsNaN(float64(whole.out[at])) || !math.IsNaN(float64(whole.deviations[at])) || whole.scores[at] != 0 {
			return errors.New("a row past its length is not marked idle")
		}
	}
	return identical(whole.firstRows(length), i, want, 0)
}

func (o outcome) firstRows(rows int) outcome {
	n := rows * len(o.states)
	return outcome{o.out[:n], o.scores[:n], o.deviations[:n], o.states}
}
