package freerun

import (
	"context"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// trainOnDifferences takes the lasting candidates of each system. It returns the one with the fewest features, trained
// anew with the target's differences in place of the target. Cosines are biased on new inputs, and an integrator adds
// that up. A dictionary cannot be integrated at all.
func (s *Stage) trainOnDifferences(ctx context.Context, systems []*system, lasting [][]*copied, rec recording) ([]*copied, error) {
	rec = differenced(rec, systems)
	units, err := targetUnits(ctx, systems, rec)
	if err != nil {
		return nil, err
	}
	var copies []*copied
	shapeOf := s.filters.Spec.ShapeOf
	for k := range systems {
		simplest := slices.MinFunc(lasting[k], func(a, b *copied) int { return shapeOf(a.candidate).Features() - shapeOf(b.candidate).Features() })
		if !shapeOf(simplest.candidate).Rule.HasDictionary() {
			c := s.newCopy(k, simplest.candidate, simplest.state)
			c.state.Sources[backend.Target].Calibration = units[k]
			copies = append(copies, c)
		}
	}
	return copies, s.train(ctx, copies, systems, rec)
}

// differenced returns a recording in which each target is its change from the row before.
func differenced(rec recording, systems []*system) recording {
	changed := make([][]float32, len(systems))
	return func(ctx context.Context, visit func([][]float32) error) error {
		last := slices.Repeat([]float32{float32(math.NaN())}, len(systems))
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

// targetUnits returns those of each target, about 0. Its mean size is little moved by an impulse.
func targetUnits(ctx context.Context, systems []*system, rec recording) ([]backend.Calibration, error) {
	const deviationPerSize = 1.25
	sums, counts := make([]float64, len(systems)), make([]float64, len(systems))
	err := rec(ctx, func(rows [][]float32) error {
		for k, sys := range systems {
			for at := backend.Target; at < len(rows[k]); at += len(sys.columns) {
				if v := float64(rows[k][at]); isFinite(v) {
					sums[k], counts[k] = sums[k]+math.Abs(v), counts[k]+1
				}
			}
		}
		return nil
	})
	units := make([]backend.Calibration, len(systems))
	for k := range units {
		deviation := deviationPerSize * sums[k] / max(counts[k], 1)
		units[k].Scale = float64(float32(min(max(deviation, backend.MinScale), backend.MaxScale)))
	}
	return units, err
}
