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

// forgetLast makes a free run a gap to the arbiters, which then have no last sample to fall back on.
func (s *Stage) forgetLast(f *stage.Frame) error {
	forgotten := s.runningFree
	s.runningFree = f.FreeRun && f.Lengths == nil
	if !f.FreeRun || forgotten {
		return nil
	}
	isIdle := func(i int) bool { return f.Length(s.Filters[i].Target) == 0 }
	return s.change(slices.DeleteFunc(s.fallingBack(s.All()), isIdle), func(_ int, states []backend.State) { states[0].Arbiter.Fallback.Known = 0 })
}
