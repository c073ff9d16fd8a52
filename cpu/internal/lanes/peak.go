package lanes

import (
	"time"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// PeakMultiplyAdds measures how many float32 multiply-adds one core does in a second. It takes the best of
// many short runs, so that a busy machine lowers it little.
func (s InstructionSet) PeakMultiplyAdds() float64 {
	const rounds, runs = 1 << 16, 200
	call := &layout.Call{Scratch: aligned(layout.SpinProducts * s.Lanes), Left: rounds}
	best := time.Hour
	for range runs {
		start := time.Now()
		s.spin(call)
		// Some clocks tick more slowly than a run.
		if took := time.Since(start); took > 0 {
			best = min(best, took)
		}
	}
	return rounds * layout.SpinProducts * float64(s.Lanes) / best.Seconds()
}
