package subbands

import (
	"context"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/stage"
)

// trainingSegments is how much of a recording an offline run learns from before it starts: 4 s of a call. A path
// drifts, so later rows say less of the first.
const trainingSegments = 500

// Offline learns from the start of the recording, and then goes through all of it.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	trained := false
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		if !trained {
			trained = true
			if err := earlier(ctx, int64(max(trainingSegments*s.Hop, 16*s.Lags)), s.Step); err != nil {
				return err
			}
		}
		for i := range s.microphones {
			s.microphones[i].bound.Rewind(bound.Whole)
		}
		if err := s.restart(); err != nil {
			return err
		}
		q := queue{want: s.Latency() * s.Channels, visit: func(f *stage.Frame) error {
			if err := s.Step(f); err != nil {
				return err
			}
			return visit(f)
		}}
		if err := earlier(ctx, rows, q.add); err != nil {
			return err
		}
		return q.release(0)
	}
}

// queue holds copies of a pass's frames, until it can give each the rows that follow it.
type queue struct {
	// want is the values in a whole Frame.Next.
	want   int
	visit  func(*stage.Frame) error
	frames []stage.Frame
	// values has their input, end to end.
	values []float32
}

func (q *queue) add(f *stage.Frame) error {
	if f.AfterBreak {
		if err := q.release(0); err != nil {
			return err
		}
	}
	held := *f
	held.Out, held.Scores, held.Lengths = slices.Clone(f.Out), slices.Clone(f.Scores), slices.Clone(f.Lengths)
	q.frames, q.values = append(q.frames, held), append(q.values, f.In...)
	return q.release(q.want)
}

// release visits each frame that at least so many values follow.
func (q *queue) release(least int) error {
	for len(q.frames) > 0 && len(q.values)-len(q.frames[0].In) >= least {
		f, n := &q.frames[0], len(q.frames[0].In)
		f.In, f.Next = q.values[:n], q.values[n:min(n+q.want, len(q.values))]
		f.SetInput(f.In)
		if err := q.visit(f); err != nil {
			return err
		}
		q.frames, q.values = q.frames[1:], q.values[n:]
	}
	return nil
}
