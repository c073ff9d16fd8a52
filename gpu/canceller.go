//go:build cuda && cgo && linux && amd64

package gpu

import (
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

type timedCanceller struct {
	leak.Canceller
	Timed
	backend.Pinner
}

// targets is a leak.Targets: consecutive runs of cancel's targets, each on a device of its own.
type targets struct {
	group[*targetShard]
	batchBytes int
}

func newCanceller(spec leak.Spec, devices []int, newAlgebra func() leak.Algebra[float32]) (leak.Canceller, error) {
	t, err := newTargets(spec, devices, defaultSizes)
	if err != nil {
		return nil, err
	}
	for _, c := range t.cards {
		use := firstUse{card: c.Index, kernel: launch.TargetsKernel}
		if err := checkOnce([]firstUse{use}, func() error { return compareTargets(c) }); err != nil {
			return nil, t.abandon(err)
		}
	}
	return timedCanceller{leak.New(spec, newAlgebra, t), t, t}, nil
}

func newTargets(spec leak.Spec, devices []int, sizes sizes) (*targets, error) {
	// A bank's frames lie in at most this many runs.
	const mostRuns = 17
	count := len(spec.Targets.In)
	runs := min(max(sizes.slabWords/max(count*leak.RunRows, spec.RunLength), 1), mostRuns)
	t := &targets{batchBytes: 4 * runs * spec.RunLength}
	t.kernels, t.copier = []string{launch.TargetsKernel}, newCopier(spec.Threads, sizes.copyWords)
	err := t.share(devices, count, wholeBlocks, func(c card, first, end int) (*targetShard, error) {
		s := newTargetShard(c, spec, first, end, t.copier, sizes.tileSteps)
		return s, s.do(func() error { return s.start(runs) })
	})
	if err != nil {
		return nil, t.abandon(err)
	}
	return t, nil
}

// wholeBlocks rounds a number of targets up to fill the kernel's blocks.
func wholeBlocks(targets int) int {
	return scalar.RoundUp(targets, launch.TargetThreads)
}

// Step gives all devices their work before it waits for any.
func (t *targets) Step(b *leak.Batch[float32]) error {
	return t.use(func() error {
		in, out := t.array(b.In[:b.Rows*b.Channels], b.Rows, 0), t.array(b.Out[:b.Rows*b.Width], b.Rows, 0)
		if err := t.each(func(s *targetShard) error { return s.queue(b, in, out) }); err != nil {
			return err
		}
		return t.each(func(s *targetShard) error { return s.collect(b) })
	})
}

func (t *targets) Export(first int, states []leak.Target) error {
	return t.transfer(first, states, (*targetShard).export)
}

func (t *targets) Import(first int, states []leak.Target) error {
	return t.transfer(first, states, (*targetShard).restore)
}

// transfer takes the states of the targets from first on. It hands each shard its own, with the column of the first.
func (t *targets) transfer(first int, states []leak.Target, move func(s *targetShard, column int, own []leak.Target) error) error {
	return t.use(func() error {
		return t.each(func(s *targetShard) error {
			from, to := max(first, s.first), min(first+len(states), s.first+s.count)
			if from >= to {
				return nil
			}
			return move(s, from-s.first, states[from-first:to-first])
		})
	})
}

func (t *targets) BatchBytes() int { return t.batchBytes }
