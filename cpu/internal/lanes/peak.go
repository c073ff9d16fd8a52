package lanes

import (
	"runtime"
	"time"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
)

// PeakMultiplyAdds measures how many float32 multiply-adds one core does in a second. It takes the best of
// many short runs, so that a busy machine lowers it little.
func (s InstructionSet) PeakMultiplyAdds() float64 {
	const rounds, runs = 1 << 17, 200
	best := time.Hour
	for range runs {
		start := time.Now()
		s.spin(rounds)
		// Some clocks tick more slowly than a run.
		if took := time.Since(start); took > 0 {
			best = min(best, took)
		}
	}
	return rounds * layout.SpinSums * float64(s.Lanes) / best.Seconds()
}

// spinPortable does layout.SpinSums independent multiply-adds a round.
func spinPortable(rounds int) {
	var a, b, c, d, e, f, g, h, i, j, k, l float32 = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	for range rounds {
		a, b, c, d, e, f = a*0.5+1, b*0.5+1, c*0.5+1, d*0.5+1, e*0.5+1, f*0.5+1
		g, h, i, j, k, l = g*0.5+1, h*0.5+1, i*0.5+1, j*0.5+1, k*0.5+1, l*0.5+1
	}
	runtime.KeepAlive(a + b + c + d + e + f + g + h + i + j + k + l)
}
