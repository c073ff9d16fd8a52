//go:build cuda && cgo && linux && amd64

package gpu

import (
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// split is the backend: consecutive runs of filters, each on a device of its own.
type split struct {
	group[*shard]
	// passRows is the most rows that every shard takes at a time.
	passRows int
	// pass is the present one. It is kept here so that a step need not allocate it.
	pass pass
}

func newBackend(spec backend.Spec, devices []int, threads int) (backend.Backend, error) {
	b, err := newSplit(spec, devices, threads, defaultSizes)
	if err != nil {
		return nil, err
	}
	for _, c := range b.cards {
		if err := checkKernels(c, &spec); err != nil {
			return nil, b.abandon(err)
		}
	}
	return b, nil
}

func newSplit(spec backend.Spec, devices []int, threads int, sizes sizes) (*split, error) {
	b := &split{passRows: launch.MaxRows}
	for _, shape := range spec.Shapes {
		variant, err := launch.Choose(shape)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(b.kernels, variant.Name()) {
			b.kernels = append(b.kernels, variant.Name())
		}
	}
	if len(spec.Filters) == 0 || max(len(spec.Filters), spec.Channels) > driver.MaxPitch {
		return nil, fmt.Errorf("there are %d filters and %d channels, and the GPU backend takes from 1 to %d of each",
			len(spec.Filters), spec.Channels, driver.MaxPitch)
	}
	b.copier = newCopier(threads, sizes.copyWords)
	if err := b.start(&spec, devices, sizes); err != nil {
		return nil, b.abandon(err)
	}
	return b, nil
}

// start allocates only if every card has the room.
func (b *split) start(spec *backend.Spec, devices []int, sizes sizes) error {
	whole := func(filters int) int { return wholeOutputs(spec, filters) }
	err := b.share(devices, len(spec.Filters), whole, func(c card, first, end int) (*shard, error) {
		s, err := newShard(c, spec, first, end, sizes)
		if err != nil {
			return nil, err
		}
		return s, s.checkRoom(end-first, s.allocations())
	})
	if err != nil {
		return err
	}
	return b.each(func(s *shard) error {
		err := s.start(b.copier)
		b.passRows = min(b.passRows, s.passRows)
		return err
	})
}

// Step implements backend.Backend. All devices have their work before it waits for any.
func (b *split) Step(block backend.Block) error {
	return b.use(func() error {
		defer func() { b.pass = pass{} }()
		// A block of no rows is one pass too, for its changes.
		rows := max(block.Rows, 1)
		// Each pass loads and stores every filter, so none should be left with a few rows.
		each := scalar.CeilDiv(rows, scalar.CeilDiv(rows, b.passRows))
		for from := 0; from < rows; from += each {
			b.pass = pass{
				Block: block, from: from, to: min(from+each, block.Rows),
				in: b.array(block.In, block.Rows, from), out: b.array(block.Out, block.Rows, from),
				scores: b.array(block.Scores, block.Rows, from), deviations: b.array(block.Deviations, block.Rows, from),
			}
			if err := b.each(func(s *shard) error { return s.begin(&b.pass) }); err != nil {
				return err
			}
			if err := b.each((*shard).finish); err != nil {
				return err
			}
		}
		return nil
	})
}

// Export implements backend.Backend.
func (b *split) Export(filters []int, states []backend.State) error {
	return b.transfer(filters, states, (*shard).export)
}

// Import implements backend.Backend.
func (b *split) Import(filters []int, states []backend.State) error {
	return b.transfer(filters, states, (*shard).replace)
}

// transfer hands each section its part of the states.
func (b *split) transfer(filters []int, states []backend.State, move func(*shard, parcel) error) error {
	return b.use(func() error {
		return b.each(func(s *shard) error {
			for _, p := range s.parcels(filters, states) {
				if err := move(s, p); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
