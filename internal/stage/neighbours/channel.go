package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// Channel is what the stage is told of a channel.
type Channel struct {
	// Threshold scales every tolerance, and is 6 by default. If it is infinite, only gaps are damage.
	Threshold float64
	// A Passed channel is neither changed nor read. A Bad one is no one's neighbour.
	Passed, Bad bool
}

// channel is all that is kept for one channel besides its history.
type channel struct {
	Channel
	// strictness is the factor of every tolerance.
	strictness float64
	// member is whether the channel is judged as a sensor of the array.
	member bool
	// faulty is whether the channel is far noisier than its peers for good. Its history then holds its damaged swings.
	faulty bool

	// verdict is that on the row in hand, and late counts the rows before it that were damaged too, and passed for good.
	verdict stage.Mark
	late    int
	// acquitted counts the rows of an episode that has just turned out to be a wave or a step.
	acquitted int
	// swing is the sample's in the row in hand.
	swing float64

	// level is the slow mean of the good samples, and of the estimates of the others. It is NaN before the first.
	level float64
	// low and high are the ends of the range of the good samples.
	low, high float64
	usual     usual
	run       run
	activity  activity
	evidence  evidence
	stretch   stretch

	// What most rows do not read is kept apart, so that the rest of many channels fits in the cache.
	*learned
}

// learned is the bulk of a channel's state.
type learned struct {
	model   model
	episode episode
	// sag is the power by which the samples may lag their level, if the last step was a slow pop. Each lesson halves it.
	sag float64
	// wave is that of the latest episode.
	wave   wave
	waves  waves
	scales scales
	// powers has that of the swings in each block, and power is their median.
	powers              robust.Scale
	power               float64
	nearRuns, equalRuns robust.Scale
	// part is the fit to the taps that were good when it was last needed, unless it is stale.
	part  fit
	stale bool
	// failed is whether the last lesson was mostly damage, and due whether the channel is to choose its neighbours.
	failed, due bool
}

func newChannel(told Channel) channel {
	return channel{
		Channel: told, strictness: told.Threshold * told.Threshold / (defaultThreshold * defaultThreshold),
		level: math.NaN(), low: math.MaxFloat32, high: -math.MaxFloat32,
		run: run{near: lengths{usual: blockRows}, equal: lengths{usual: blockRows}}, learned: &learned{stale: true},
	}
}
