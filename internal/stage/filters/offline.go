package filters

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

const (
	// LeadRows are stepped again before the last pass. A candidate with a short memory then describes the start of
	// the recording, and not its end.
	LeadRows = 4096
	// leastUse is the mean share in the first pass below which a candidate is left out of the last.
	leastUse = 0.05
)

// Offline learns from the whole recording before it writes the first row. The filters must read other channels.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	if len(s.Spec.Filters) == 0 {
		return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
			s.delayed = newDelayLine(s.Channels, s.Delay)
			return earlier.Then(s.Step)(ctx, rows, visit)
		}
	}
	s.recording = earlier
	s.watch.Mark()
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		discard := func(*stage.Frame) error { return nil }
		if err := s.pass(ctx, earlier, stage.AllRows, discard); err != nil {
			return err
		}
		// From here on the candidates have seen the rows that they are judged on, which flatters the larger ones.
		if err := s.bar(leastUse); err != nil {
			return err
		}
		err := s.pass(ctx, earlier, LeadRows, discard)
		if err == nil {
			err = s.pass(ctx, earlier, rows, visit)
		}
		return cmp.Or(err, s.bar(math.Inf(-1)))
	}
}

// Reread goes over the recording of an offline run once more, and steps nothing. A frame's input is as Step leaves it.
func (s *Stage) Reread(ctx context.Context, visit func(*stage.Frame) error) error {
	line := newDelayLine(s.Channels, s.Delay)
	var wide []float32
	return s.recording(ctx, stage.AllRows, func(f *stage.Frame) error {
		if s.Delay > 0 {
			wide = room.Resized(wide, 2*len(f.Input()))
			line.widen(wide, f.Input())
			f.SetInput(wide)
		}
		return visit(f)
	})
}

// bar shuts out the candidates that have been used less than the given share, and admits the others.
func (s *Stage) bar(least float64) error {
	if !s.hasArbiter(arbiter.Selecting, arbiter.Subtracting) {
		return nil
	}
	return s.change(s.All(), func(_ int, states []backend.State) {
		for k := range states {
			standing := &states[k].Arbiter.Standing
			standing.Barred = 0
			if standing.Use < least {
				standing.Barred = 1
			}
		}
	})
}

// pass steps the recording's first rows.
func (s *Stage) pass(ctx context.Context, earlier stage.Pass, rows int64, visit func(*stage.Frame) error) error {
	parts, started := stage.Cutter{Rows: s.PartRows()}, false
	return earlier.Then(func(f *stage.Frame) error {
		if !started {
			started = true
			if err := s.fillLines(f.In[:s.Channels]); err != nil {
				return err
			}
		}
		if err := s.addDelayed(f); err != nil {
			return err
		}
		_, err := parts.Step(ctx, f, s.stepInput)
		return err
	})(ctx, rows, visit)
}

// fillLines takes the inputs to have stood at their first values, where the delay lines hold the end of the last pass.
func (s *Stage) fillLines(firstRow []float32) error {
	// The arbiters' levels need this many rows to follow.
	rows := 128
	for _, shape := range s.Spec.Shapes {
		rows = max(rows, slices.Max(shape.Depths()))
	}
	f := &stage.Frame{In: firstRow, Out: make([]float32, len(s.Filters)), Frozen: true}
	// Going back to the levels from before the recording's breaks is itself a break.
	f.AfterBreak = len(s.watch.Unfollow()) > 0
	for range rows {
		f.Begin(s.Channels)
		if err := s.Step(f); err != nil {
			return err
		}
		f.AfterBreak = false
	}
	s.delayed = newDelayLine(s.Channels, s.Delay)
	return nil
}
