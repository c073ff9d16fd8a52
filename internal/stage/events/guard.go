package events

import (
	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

const (
	// guardMemory is the rows over which a channel must bear an estimate out.
	guardMemory = 32
	// harmlessSpreads of an estimate are too little for a channel to bear out, and are always believed.
	harmlessSpreads = 0.5
)

// A guard keeps the removal of a leak from harming its channel.
type guard struct {
	// Sums over the event in hand, of the estimate times the channel and times itself.
	agreement, estimated float64

	// takenLevel is that of what the filters take, which follows as the centres do.
	takenLevel float64

	// engaged says that the stage has replaced some of the channel's output, and so bounds all that follows.
	// Until then the filters' own bound serves, and this one follows only what it needs to carry on from that.
	engaged bool
	bound   bound.Passing
}

// believed returns as much of an estimate as leaves the event no louder, given the channel's deviation and spread.
// So a wave that only a reference has is not copied, even if it is no taller than the events.
func (g *guard) believed(estimate, deviation, spread float64) float64 {
	const kept = 1 - 1.0/guardMemory
	g.agreement = kept*g.agreement + estimate*deviation
	g.estimated = kept*g.estimated + estimate*estimate
	if g.estimated == 0 {
		return 0
	}
	free := robust.Clip(estimate, harmlessSpreads*spread)
	return free + (estimate-free)*min(max(2*g.agreement/g.estimated, 0), 1)
}

func (g *guard) endEvent() { g.agreement, g.estimated = 0, 0 }
