package filters

import (
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

// PartRows returns how many rows to step between two looks at a context. It aims at a fraction of a second, but keeps
// enough rows to pay for bringing each filter's state from memory.
func (s *Stage) PartRows() int {
	budget, work := 2e10, 0.0
	if on := s.Info().Backend; on != CPU && on != Reference {
		budget *= 100
	}
	each := make([]float64, len(s.Spec.Shapes))
	for k, shape := range s.Spec.Shapes {
		each[k] = float64(shape.Work())
	}
	for i := range s.Spec.Filters {
		work += each[s.Spec.Filters[i].Shape]
	}
	return int(min(max(budget/work, 64), 512))
}

// Step runs every filter over a frame.
func (s *Stage) Step(f *stage.Frame) error {
	if err := s.addDelayed(f); err != nil {
		return err
	}
	return s.stepInput(f)
}

// stepInput is Step for a frame whose input is as the backend reads it.
func (s *Stage) stepInput(f *stage.Frame) error {
	switch {
	case len(s.Spec.Filters) == 0:
		if !s.Filters[0].Elsewhere {
			stage.CopyColumns(f.Out, f.Input(), s.Channels, s.targets)
		}
		clear(f.Scores)
		return nil
	case s.Spec.Width() < len(s.Filters):
		return s.stepSome(f)
	}
	return s.stepAll(f)
}

// stepSome leaves out the filters that are elsewhere. Only cancel has such, and it has no planes but Out and Scores.
func (s *Stage) stepSome(f *stage.Frame) error {
	width, out, scores := s.Spec.Width(), f.Out, f.Scores
	n := f.Rows() * width
	s.narrow = room.Resized(s.narrow, 2*n)
	f.Out, f.Scores = s.narrow[:n], s.narrow[n:]
	err := s.stepAll(f)
	f.Out, f.Scores = out, scores
	clear(scores)
	column := 0
	for i := range s.Filters {
		if s.Filters[i].Elsewhere {
			continue
		}
		for row := range f.Rows() {
			out[row*len(s.Filters)+i] = s.narrow[row*width+column]
			if scores != nil {
				scores[row*len(s.Filters)+i] = s.narrow[n+row*width+column]
			}
		}
		column++
	}
	return err
}

// stepAll takes a frame whose planes are as wide as the backend's.
func (s *Stage) stepAll(f *stage.Frame) error {
	if err := s.forgetLast(f); err != nil {
		return err
	}
	if f.AfterBreak {
		if err := s.startAfresh(f); err != nil {
			return err
		}
	}
	if f.Next != nil && f.Scores == nil && s.repairs {
		// Hindsight goes by them.
		s.scores = room.Resized(s.scores, len(f.Out))
		f.Scores = s.scores
	}
	if f.ZScores != nil && f.Deviations == nil {
		s.deviations = room.Resized(s.deviations, len(f.Out))
		f.Deviations = s.deviations
	}
	block := backend.Block{
		Rows: f.Rows(), In: f.Input(), Out: f.Out, Scores: f.Scores, Deviations: f.Deviations, Lengths: s.candidateLengths(f.Lengths),
	}
	switch {
	case f.FreeRun:
		block.Mode, block.FreeRun = backend.Ahead, true
	case f.Frozen:
		block.Mode = backend.Frozen
	default:
		return s.learn(block, f.Lengths)
	}
	return s.backend.Step(block)
}

// learn steps a block and watches its units. It takes the rows that each channel has, or nil.
func (s *Stage) learn(block backend.Block, lengths []int) error {
	// While a GPU steps, the host is free to go on watching.
	block.Changes = s.filterChanges(s.watch.Begin(block.In, lengths, s.Info().Backend == GPU), 0)
	err := s.backend.Step(block)
	late := s.watch.End()
	if err != nil || len(late) == 0 {
		return err
	}
	return s.backend.Step(backend.Block{Changes: s.filterChanges(late, block.Rows)})
}

// candidateLengths gives each candidate the length of its target.
func (s *Stage) candidateLengths(channels []int) []int {
	if channels == nil {
		return nil
	}
	if s.lengths == nil {
		s.lengths = make([]int, len(s.Spec.Filters))
		for _, f := range s.Spec.Filters {
			s.columns = append(s.columns, f.Target)
		}
	}
	for i, target := range s.columns {
		s.lengths[i] = channels[target]
	}
	return s.lengths
}

// addDelayed makes the frame's input the rows that the backend reads.
func (s *Stage) addDelayed(f *stage.Frame) (err error) {
	if s.Delay == 0 {
		return nil
	}
	in := f.Input()
	if len(s.wide) < 2*len(in) {
		// Pinned memory lasts until Close, so it grows in few steps.
		if s.wide, err = s.backend.NewBuffer(max(2*len(in), 2*len(s.wide))); err != nil {
			return err
		}
	}
	s.delayed.widen(s.wide, in)
	f.SetInput(s.wide[:2*len(in)])
	return nil
}
