package freerun

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// passes is how often a candidate on differences goes over the recording. In its first, it is still learning.
const passes = 2

// trainOnDifferences trains a candidate of each system anew, with the target's differences in place of the target, and
// visits its formula. units has those of each system's sources, of which it sets the target's.
func (s *Stage) trainOnDifferences(ctx context.Context, systems []*system, units [][]backend.Calibration, rec recording, visit func(k int, p formula.Part)) (err error) {
	if err := measureDifferences(ctx, systems, units, rec); err != nil {
		return err
	}
	spec, owners := s.differenceSpec(systems)
	if len(owners) == 0 {
		return nil
	}
	device, err := s.filters.OpenAnother(spec)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close()) }()

	all := backend.Consecutive(0, len(owners))
	states := spec.NewStates(all, false)
	for i, k := range owners {
		for source, u := range units[k] {
			states[i].Apply(backend.Change{Kind: backend.Restart, Source: source, Units: u}, spec.ShapeOf(i).Limit)
		}
	}
	if err := device.Import(all, states); err != nil {
		return err
	}
	block := backend.Block{Lengths: make([]int, len(owners))}
	for range passes {
		err := differenced(rec, systems)(ctx, func(rows [][]float32) error {
			layOut(&block, &spec, systems, owners, rows)
			return device.Step(block)
		})
		if err != nil {
			return err
		}
	}
	if err := device.Export(all, states); err != nil {
		return err
	}
	for i, k := range owners {
		visit(k, filters.Part(&spec, i, &states[i]))
	}
	return nil
}

// differenced returns a recording, for one pass, in which each target is its change from the row before.
func differenced(rec recording, systems []*system) recording {
	last, changed := slices.Repeat([]float32{float32(math.NaN())}, len(systems)), make([][]float32, len(systems))
	return func(ctx context.Context, visit func([][]float32) error) error {
		return rec(ctx, func(rows [][]float32) error {
			for k, sys := range systems {
				changed[k] = append(changed[k][:0], rows[k]...)
				for at := backend.Target; at < len(rows[k]); at += len(sys.columns) {
					changed[k][at], last[k] = rows[k][at]-last[k], rows[k][at]
				}
			}
			return visit(changed)
		})
	}
}

// measureDifferences gives each target the units of its differences. Their mean size is little moved by an impulse.
func measureDifferences(ctx context.Context, systems []*system, units [][]backend.Calibration, rec recording) error {
	const deviationPerSize = 1.25
	sums, counts := make([]float64, len(systems)), make([]float64, len(systems))
	err := differenced(rec, systems)(ctx, func(rows [][]float32) error {
		for k, sys := range systems {
			for at := backend.Target; at < len(rows[k]); at += len(sys.columns) {
				if change := float64(rows[k][at]); isFinite(change) {
					sums[k], counts[k] = sums[k]+math.Abs(change), counts[k]+1
				}
			}
		}
		return nil
	})
	for k := range systems {
		deviation := deviationPerSize * sums[k] / max(counts[k], 1)
		units[k][backend.Target] = backend.Calibration{Scale: float64(float32(min(max(deviation, backend.MinScale), backend.MaxScale)))}
	}
	return err
}

// differenceSpec has the lasting candidate of each system that has the fewest features. Cosines are biased on new inputs,
// and an integrator adds that up. A dictionary cannot be integrated at all.
// The spec's rows have the sources of one system after another. It also returns the system of each filter.
func (s *Stage) differenceSpec(systems []*system) (spec backend.Spec, owners []int) {
	own := &s.filters.Spec
	spec = backend.Spec{Shapes: own.Shapes, Maps: own.Maps}
	for k, sys := range systems {
		simplest := slices.MinFunc(s.lasting(sys.filter), func(a, b int) int { return own.ShapeOf(a).Features() - own.ShapeOf(b).Features() })
		if f := own.Filters[simplest]; !own.Shapes[f.Shape].Rule.HasDictionary() {
			f.Target, f.Inputs = spec.Channels, backend.Consecutive(spec.Channels+1, spec.Channels+len(sys.columns))
			spec.Filters, owners = append(spec.Filters, f), append(owners, k)
		}
		spec.Channels += len(sys.columns)
	}
	return spec, owners
}

// layOut puts the systems' rows side by side in a block.
func layOut(block *backend.Block, spec *backend.Spec, systems []*system, owners []int, rows [][]float32) {
	for i, k := range owners {
		block.Lengths[i] = len(rows[k]) / len(systems[k].columns)
	}
	block.Rows = slices.Max(block.Lengths)
	block.In, block.Out = stage.Resized(block.In, block.Rows*spec.Channels), stage.Resized(block.Out, block.Rows*len(owners))
	first := 0
	for k, sys := range systems {
		width := len(sys.columns)
		for t := range min(len(rows[k])/width, block.Rows) {
			copy(block.In[t*spec.Channels+first:], rows[k][t*width:][:width])
		}
		first += width
	}
}
