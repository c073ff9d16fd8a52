package paper

import (
	"math"

	"github.com/rffbank/rffbank/internal/synth"
)

// Each phase of a problem trains on this many samples, and tests on those that follow.
const (
	trainRows = 2000
	testRows  = 200
)

// problem is one-step prediction of a series from its last few samples.
type problem struct {
	lags int
	// phases are series that a filter meets one after the other.
	phases [][]float64
	// steady is the number of samples at the end of each phase over which the test error is averaged.
	steady int
}

func mackeyGlass() problem {
	const lags = 7
	return problem{lags, [][]float64{synth.MackeyGlass(lags + trainRows + testRows)}, 200}
}

func systems(steady int, phases ...synth.System) problem {
	p := problem{lags: 2, steady: steady}
	for _, system := range phases {
		p.phases = append(p.phases, system.Series(p.lags+trainRows+testRows))
	}
	return p
}

// blocks returns one phase as rows of the lags and then a target for each run. The lags are channels of
// their own, so that the noise stays out of them and a test pass leaves nothing behind in a delay line.
func (p problem) blocks(phase int, noise [][]float64) (train, test []float32, truth []float64) {
	series, width := p.phases[phase], p.lags+len(noise)
	rows := make([]float32, 0, (trainRows+testRows)*width)
	for t, d := range series[p.lags:] {
		for _, u := range series[t:][:p.lags] {
			rows = append(rows, float32(u))
		}
		for _, v := range noise {
			target := math.NaN()
			if t < trainRows {
				target = d + v[phase*trainRows+t]
			}
			rows = append(rows, float32(target))
		}
	}
	return rows[:trainRows*width], rows[trainRows*width:], series[p.lags+trainRows:]
}
