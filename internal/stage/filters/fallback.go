package filters

import (
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
)

// A filter that falls back gives the last sample in place of a prediction that is far from it, if such predictions have
// been wrong. That is evidence about the next row alone: further on, a good forecast is far from the last sample too.

// fallingBack returns those of the listed filters that can give the last sample in place of a prediction.
func (s *Stage) fallingBack(filters []int) []int {
	return slices.DeleteFunc(slices.Clone(filters), func(i int) bool { return s.Filters[i].Kind != arbiter.FallingBack })
}

// stepAhead steps a block in the mode Ahead, for the listed filters. One that falls back in the first row repeats
// the last sample throughout, and any other gives its own predictions throughout.
func (s *Stage) stepAhead(block backend.Block, filters []int) error {
	if err := s.backend.Step(block); err != nil || block.Rows == 1 {
		return err
	}
	var repeating, overruled []int
	width := len(s.Filters)
	err := s.Each(s.fallingBack(filters), func(i int, states []backend.State) {
		switch f := &states[0].Arbiter.Fallback; {
		case f.Known == 0 || max(f.Close, f.Apart) <= arbiter.LeastLead:
		case block.Out[i] == float32(f.Last):
			repeating = append(repeating, i)
		default:
			overruled = append(overruled, i)
		}
	})
	if err == nil && overruled != nil {
		err = s.stepWithoutLast(block, overruled)
	}
	for _, i := range repeating {
		for at := i; at < len(block.Out); at += width {
			block.Out[at] = block.Out[i]
		}
	}
	return err
}

// stepWithoutLast hides the last sample from the arbiters of the listed filters, for one block.
func (s *Stage) stepWithoutLast(block backend.Block, filters []int) error {
	if err := s.setLastKnown(filters, 0); err != nil {
		return err
	}
	if err := s.backend.Step(block); err != nil {
		return err
	}
	return s.setLastKnown(filters, 1)
}

func (s *Stage) setLastKnown(filters []int, known float64) error {
	return s.change(filters, func(_ int, states []backend.State) { states[0].Arbiter.Fallback.Known = known })
}

// forgetLast makes a free run a gap to the arbiters, which then have no last sample to fall back on.
func (s *Stage) forgetLast(f *stage.Frame) error {
	forgotten := s.runningFree
	s.runningFree = f.FreeRun && f.Lengths == nil
	if !f.FreeRun || forgotten {
		return nil
	}
	isIdle := func(i int) bool { return f.Length(s.Filters[i].Target) == 0 }
	return s.setLastKnown(slices.DeleteFunc(s.fallingBack(s.All()), isIdle), 0)
}
