//go:build cuda && cgo && linux && amd64

package gpu

import (
	"fmt"
	"strings"
	"time"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

type timedCanceller struct {
	leak.Canceller
	Timed
	backend.Pinner
}

// targets is a leak.Targets: consecutive runs of cancel's targets, each on a device of its own.
type targets struct {
	cards      []card
	shards     []*targetShard
	copier     *copier
	batchBytes int
	pins       pins
	// err, once set, is the answer to every call.
	err error
}

func newCanceller(spec leak.Spec, devices []int, newAlgebra func() leak.Algebra[float32]) (leak.Canceller, error) {
	t, err := newTargets(spec, devices, defaultSizes)
	if err != nil {
		return nil, err
	}
	for _, s := range t.shards {
		use := firstUse{card: s.Index, kernel: launch.TargetsKernel}
		if err := checkOnce([]firstUse{use}, func() error { return compareTargets(s.card) }); err != nil {
			// The first error is the one that explains.
			_ = t.Close()
			return nil, err
		}
	}
	return timedCanceller{leak.New(spec, newAlgebra, t), t, t}, nil
}

func newTargets(spec leak.Spec, devices []int, sizes sizes) (*targets, error) {
	cards, err := usableCards(devices)
	if err != nil {
		return nil, err
	}
	t := &targets{cards: cards, copier: newCopier(spec.Threads, sizes.copyWords)}
	if err := t.start(spec, sizes); err != nil {
		// The first error is the one that explains.
		_ = t.Close()
		return nil, err
	}
	return t, nil
}

// start gives each card whole blocks of targets, in proportion to its multiprocessors.
func (t *targets) start(spec leak.Spec, sizes sizes) error {
	// A bank's frames lie in at most this many runs.
	const mostRuns = 17
	count, total := len(spec.Targets.In), 0
	runs := min(max(sizes.slabWords/max(count*leak.RunRows, spec.RunLength), 1), mostRuns)
	t.batchBytes = 4 * runs * spec.RunLength
	for _, c := range t.cards {
		total += c.Multiprocessors
	}
	first, counted := 0, 0
	for _, c := range t.cards {
		counted += c.Multiprocessors
		end := min(ceilDiv(count*counted, total*launch.TargetThreads)*launch.TargetThreads, count)
		if end == first {
			continue
		}
		s := newTargetShard(c, spec, first, end, t.copier, sizes.tileSteps)
		if err := s.do(func() error { return s.start(runs) }); err != nil {
			return err
		}
		t.shards, first = append(t.shards, s), end
	}
	return nil
}

// each runs a call on every shard, in its context. After an error nothing is still running.
func (t *targets) each(call func(*targetShard) error) error {
	for _, s := range t.shards {
		if t.err != nil {
			return t.err
		}
		if err := s.do(func() error { return call(s) }); err != nil {
			for _, c := range t.cards {
				// The first error is the one that explains.
				_ = c.do(c.context.Drain)
			}
			t.err = fmt.Errorf("the GPU backend stopped at an earlier error: %w", err)
			return err
		}
	}
	return nil
}

// Step gives all devices their work before it waits for any.
func (t *targets) Step(b *leak.Batch[float32]) error {
	in, out := t.pins.array(b.In[:b.Rows*b.Channels], b.Rows, 0), t.pins.array(b.Out[:b.Rows*b.Width], b.Rows, 0)
	if err := t.each(func(s *targetShard) error { return s.queue(b, in, out) }); err != nil {
		return err
	}
	return t.each(func(s *targetShard) error { return s.collect(b) })
}

func (t *targets) Export(first int, states []leak.Target) error {
	return t.each(func(s *targetShard) error { return s.export(s.own(first, states)) })
}

func (t *targets) Import(first int, states []leak.Target) error {
	return t.each(func(s *targetShard) error { return s.restore(s.own(first, states)) })
}

// NewBuffer implements backend.Pinner.
func (t *targets) NewBuffer(n int) ([]float32, error) {
	if t.err != nil {
		return nil, t.err
	}
	return t.pins.add(t.cards[0], n)
}

func (t *targets) BatchBytes() int { return t.batchBytes }

func (t *targets) KernelTime() (most time.Duration) {
	for _, s := range t.shards {
		most = max(most, s.kernelTime)
	}
	return most
}

func (t *targets) Describe() string {
	var devices []string
	for _, s := range t.shards {
		devices = append(devices, s.Name)
	}
	return fmt.Sprintf("%s, kernel %s", strings.Join(devices, " + "), launch.TargetsKernel)
}

// Close does nothing the second time.
func (t *targets) Close() error {
	t.copier.pool.Close()
	err := closeCards(t.cards)
	t.err, t.cards, t.pins = errClosed, nil, nil
	return err
}
