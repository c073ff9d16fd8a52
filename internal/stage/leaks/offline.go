package leaks

import (
	"context"
	"math"

	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// Offline learns from the whole recording before it writes the first row. If the pass is run again, it has learned already.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	s.watch.Mark()
	pass, learned := earlier.Then(s.Step), false
	discard := func(*stage.Frame) error { return nil }
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		defer s.expectRepeats(0)
		if !learned {
			if err := s.rewind(s.groups[0].Shared().Repeats); err != nil {
				return err
			}
			if err := pass(ctx, stage.AllRows, discard); err != nil {
				return err
			}
			learned = true
		}
		if err := s.rewind(math.MaxInt64); err != nil {
			return err
		}
		if err := pass(ctx, filters.LeadRows, discard); err != nil {
			return err
		}
		if err := s.rewind(math.MaxInt64); err != nil {
			return err
		}
		return pass(ctx, rows, visit)
	}
}

// rewind turns back to a recording's first row, with all that has been learned. So many rows will then be repeats.
func (s *Stage) rewind(repeats int64) error {
	moves := s.watch.Unfollow()
	for _, g := range s.groups {
		for r, c := range g.Columns {
			g.MoveCentre(r, moves[c])
		}
		shared := g.Shared()
		shared.ForgetRows()
		shared.Row, shared.Averaged, shared.Repeats = 0, 0, repeats
		g.SetShared(shared)
		err := g.EachTarget(true, func(_ int, t *leak.Target) {
			t.Bound.Rewind()
			t.Base, t.Carry = 0, 0
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) expectRepeats(rows int64) {
	for _, g := range s.groups {
		shared := g.Shared()
		shared.Repeats = rows
		g.SetShared(shared)
	}
}
