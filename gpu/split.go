//go:build cuda && cgo && linux && amd64

package gpu

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
)

var errClosed = errors.New("the GPU backend is closed")

// split is the backend: consecutive runs of filters, each on a device of its own.
type split struct {
	copier *copier
	cards  []card
	shards []*shard
	// passRows is the most rows that every shard takes at a time.
	passRows int

	mu sync.Mutex
	// err, once set, is the answer to every call.
	err  error
	pins pins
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
			// The first error is the one that explains.
			_ = b.Close()
			return nil, err
		}
	}
	return b, nil
}

func newSplit(spec backend.Spec, devices []int, threads int, sizes sizes) (*split, error) {
	for _, shape := range spec.Shapes {
		if _, err := launch.Choose(shape); err != nil {
			return nil, err
		}
	}
	if len(spec.Filters) == 0 || max(len(spec.Filters), spec.Channels) > driver.MaxPitch {
		return nil, fmt.Errorf("there are %d filters and %d channels, and the GPU backend takes from 1 to %d of each",
			len(spec.Filters), spec.Channels, driver.MaxPitch)
	}
	cards, err := usableCards(devices)
	if err != nil {
		return nil, err
	}
	b := &split{copier: newCopier(threads, sizes.copyWords), cards: cards, passRows: launch.MaxRows}
	if err := b.start(&spec, sizes); err != nil {
		// The first error is the one that explains.
		_ = b.Close()
		return nil, err
	}
	return b, nil
}

// start gives each card filters in proportion to its multiprocessors, and allocates only if all have the room.
func (b *split) start(spec *backend.Spec, sizes sizes) error {
	total := 0
	for _, c := range b.cards {
		total += c.Multiprocessors
	}
	var busy, idle []card
	first, counted := 0, 0
	for _, c := range b.cards {
		counted += c.Multiprocessors
		end := wholeOutputs(spec, (len(spec.Filters)*counted+total-1)/total)
		if end == first {
			idle = append(idle, c)
			continue
		}
		s, err := newShard(c, spec, first, end, sizes)
		if err != nil {
			return err
		}
		busy, b.shards = append(busy, c), append(b.shards, s)
		first = end
	}
	b.cards = busy
	if err := closeCards(idle); err != nil {
		return err
	}
	for _, s := range b.shards {
		if err := s.checkRoom(len(s.places), s.allocations()); err != nil {
			return err
		}
	}
	for _, s := range b.shards {
		if err := s.do(func() error { return s.start(b.copier) }); err != nil {
			return err
		}
		b.passRows = min(b.passRows, s.passRows)
	}
	return nil
}

// use runs a call in its turn, if the backend still works.
func (b *split) use(call func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil {
		return b.err
	}
	return call()
}

// fail notes an error that leaves the filters in an unknown state. It waits for every device, so that none
// writes to the caller's memory later.
func (b *split) fail(err error) error {
	for _, c := range b.cards {
		// The first error is the one that explains.
		_ = c.do(c.context.Drain)
	}
	b.err = fmt.Errorf("the GPU backend stopped at an earlier error: %w", err)
	return err
}

// Step implements backend.Backend. All devices have their work before it waits for any.
func (b *split) Step(block backend.Block) error {
	return b.use(func() error {
		defer func() { b.pass = pass{} }()
		// A block of no rows is one pass too, for its changes.
		rows := max(block.Rows, 1)
		// Each pass loads and stores every filter, so none should be left with a few rows.
		each := ceilDiv(rows, ceilDiv(rows, b.passRows))
		for from := 0; from < rows; from += each {
			p := &b.pass
			*p = pass{
				Block: block, from: from, to: min(from+each, block.Rows),
				in: b.pins.array(block.In, block.Rows, from), out: b.pins.array(block.Out, block.Rows, from),
				scores: b.pins.array(block.Scores, block.Rows, from), deviations: b.pins.array(block.Deviations, block.Rows, from),
			}
			for _, s := range b.shards {
				if err := s.do(func() error { return s.begin(p) }); err != nil {
					return b.fail(err)
				}
			}
			for _, s := range b.shards {
				if err := s.do(s.finish); err != nil {
					return b.fail(err)
				}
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
		for _, s := range b.shards {
			for _, p := range s.parcels(filters, states) {
				if err := s.do(func() error { return move(s, p) }); err != nil {
					return b.fail(err)
				}
			}
		}
		return nil
	})
}

// NewBuffer implements backend.Pinner.
func (b *split) NewBuffer(n int) (buffer []float32, err error) {
	err = b.use(func() error {
		buffer, err = b.pins.add(b.cards[0], n)
		return err
	})
	return buffer, err
}

// KernelTime is described at New.
func (b *split) KernelTime() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	var longest time.Duration
	for _, s := range b.shards {
		longest = max(longest, s.kernelTime)
	}
	return longest
}

// Describe is described at New.
func (b *split) Describe() string {
	var devices, kernels []string
	for _, s := range b.shards {
		devices = append(devices, s.Name)
		for _, section := range s.sections {
			if name := section.variant.Name(); !slices.Contains(kernels, name) {
				kernels = append(kernels, name)
			}
		}
	}
	return fmt.Sprintf("%s, kernel %s", strings.Join(devices, " + "), strings.Join(kernels, " + "))
}

// Close implements backend.Backend. Closing again does nothing.
func (b *split) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.copier.pool.Close()
	err := closeCards(b.cards)
	b.err, b.cards, b.pins = errClosed, nil, nil
	return err
}
