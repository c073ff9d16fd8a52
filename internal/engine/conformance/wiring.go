package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// sharings give the column of source k of filter i, among n filters and at least n+sources columns.
var sharings = []struct {
	name   string
	column func(i, k, n int) int
}{
	{"all filters share their inputs", func(i, k, n int) int { return pickColumn(k, i, n+k) }},
	{"all but one filter share their inputs", func(i, k, n int) int { return pickColumn(k, i, n+k-isOne(i, 2)) }},
	{"all filters share a target", func(i, k, _ int) int { return pickColumn(k, 0, i+k) }},
	{"each target is its neighbour's input", func(i, k, _ int) int { return i + k }},
	{"each target is its own input", func(i, _, _ int) int { return i }},
	{"the channels run backwards", func(i, k, n int) int { return n - i + k - 1 }},
	{"two channels are swapped", func(i, k, _ int) int { return i + k + isOne(i, 1) - isOne(i, 2) }},
	{"the channels are scattered", func(i, k, n int) int { return (i*i + 7*k*i + k) % n }},
}

func pickColumn(source, target, input int) int {
	if source == backend.Target {
		return target
	}
	return input
}

func isOne(i, which int) int {
	if i == which {
		return 1
	}
	return 0
}

// checkWiring wants filters that share channels to have the bits of filters with private copies of them.
func checkWiring(factory backend.Factory, shape backend.Shape, size Size) error {
	filters, rows := size.pick(5, 35), size.pick(12, 80)
	private := newSpec(shape, filters)
	shared := private
	shared.Channels = filters + shape.Sources()
	rng, in := rand.New(rand.NewPCG(4, 4)), make([]float32, rows*shared.Channels)
	for i := range in {
		in[i] = float32(rng.NormFloat64())
	}
	damage(in, 4)

	for _, sharing := range sharings {
		copied := make([]float32, rows*private.Channels)
		shared.Filters = slices.Clone(private.Filters)
		for i := range shared.Filters {
			f := &shared.Filters[i]
			f.Target, f.Inputs = sharing.column(i, backend.Target, filters), make([]int, len(f.Inputs))
			for k := range f.Inputs {
				f.Inputs[k] = sharing.column(i, 1+k, filters)
			}
			for at := range rows * shape.Sources() {
				t, source := at/shape.Sources(), at%shape.Sources()
				copied[t*private.Channels+private.Filters[i].Channel(source)] = in[t*shared.Channels+f.Channel(source)]
			}
		}
		if err := sameOutcome(factory, trial{spec: shared, in: in}, trial{spec: private, in: copied}); err != nil {
			return fmt.Errorf("where %s: %w", sharing.name, err)
		}
	}
	return nil
}

func sameOutcome(factory backend.Factory, a, b trial) error {
	got, err := a.run(factory)
	if err != nil {
		return err
	}
	want, err := b.run(factory)
	if err != nil {
		return err
	}
	return allIdentical(got, want)
}

// checkMixedShapes deals filters of many shapes into one backend. Each must have the bits that it has among
// those of its own shape.
func checkMixedShapes(factory backend.Factory, size Size) error {
	each, rows := size.pick(3, 19), size.pick(16, 100)
	shapes := slices.Concat(feedingShapes(size), aheadShapes(), wiringShapes(size))
	var mixed backend.Spec
	for _, shape := range shapes {
		mixed.Channels = max(mixed.Channels, each*shape.Sources())
	}
	apart := make([]backend.Spec, len(shapes))
	for k, shape := range shapes {
		apart[k] = newSpec(shape, each)
		apart[k].Channels = mixed.Channels
		mixed.Shapes, mixed.Maps = append(mixed.Shapes, shape), append(mixed.Maps, apart[k].Maps...)
	}
	for i := range each * len(shapes) {
		k := i % len(shapes)
		f := apart[k].Filters[i/len(shapes)]
		f.Shape, f.Map = k, f.Map+k*len(apart[k].Maps)
		mixed.Filters = append(mixed.Filters, f)
	}

	rng := rand.New(rand.NewPCG(5, 5))
	all := trial{spec: mixed, in: damage(signals(mixed, rows, 5), 5), blocks: []int{rows / 2}}
	for i := range mixed.Filters {
		// The first block is whole, and the second has filters that end or change.
		all.lengths = append(all.lengths, rows-rng.IntN(2)*rng.IntN(rows/2))
		if rng.IntN(3) == 0 {
			all.changes = append(all.changes, backend.Change{Filter: i, Row: all.lengths[i] - rng.IntN(2), Units: backend.Calibration{Scale: 2}})
		}
	}
	got, err := all.run(factory)
	if err != nil {
		return err
	}
	for k, spec := range apart {
		own := trial{spec: spec, in: all.in}
		for i := k; i < len(mixed.Filters); i += len(shapes) {
			own.lengths = append(own.lengths, all.lengths[i])
			for _, c := range (&backend.Block{Changes: all.changes}).ChangesOf(i) {
				c.Filter /= len(shapes)
				own.changes = append(own.changes, c)
			}
		}
		want, err := own.run(factory)
		if err != nil {
			return err
		}
		for j := range each {
			if err := identical(got, j*len(shapes)+k, want, j); err != nil {
				return fmt.Errorf("filter %d of %s: %w", j, describe(shapes[k]), err)
			}
		}
	}
	return nil
}
