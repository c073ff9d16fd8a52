package neighbours

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

const (
	// The order in the file is the order in space where the mean of the channels on both sides is useful, and misses
	// at most nearerShare of what the mean of two far ones misses. What all channels share would not do that.
	nearerShare = 2.0 / 3
	// farthestSide is the most places from a channel to a good one that it is rebuilt from.
	farthestSide = 2
)

// adoptOrder gives a channel that has never been good the weights of a straight line between the channels on both
// sides, if its peers show that to work, and its own samples show nothing better.
func (s *Stage) adoptOrder(c int, w *scratch) {
	ch := &s.channels[c]
	if ch.Passed || !(ch.faulty || ch.stretch.kind != stage.Good && (ch.model.chosenFrom == 0 || ch.model.basis == fromOrder)) {
		return
	}
	below, above := c-1, c+1
	for c-below < farthestSide && !s.isUsable(below) {
		below--
	}
	for above-c < farthestSide && !s.isUsable(above) {
		above++
	}
	if !s.isUsable(below) || !s.isUsable(above) {
		return
	}
	near, far := s.missedBetween(c, (above-below+1)/2), s.missedBetween(c, min(peerCount, s.width/4)+1)
	if !(near < usefulShare && near < far*nearerShare) || ch.model.related() && clearly*ch.model.doubt() < near {
		return
	}
	ch.model = between(below, above, float64(c-below)/float64(above-below), near, &w.solver)
	ch.model.chosenFrom, ch.stale = float64(s.window.rows()), true
	// A dead channel has no range of its own to bound its repair.
	if !ch.faulty {
		for _, j := range [...]int{below, above} {
			ch.accept(s.channels[j].low)
			ch.accept(s.channels[j].high)
		}
	}
	s.centre(ch)
}

// between returns the model of a channel that lies so far along from one channel to another. Its moments are those
// of two channels of one size, so that either can stand in alone.
func between(below, above int, along, missed float64, solver *robust.Cholesky) model {
	a, b, shared := 1-along, along, 1-missed
	m := model{
		basis: fromOrder, tapCount: 2, tapRoom: [maxTaps]tap{{channel: int32(below)}, {channel: int32(above)}},
		moments: moments{a*a + b*b + 2*a*b*shared, a + b*shared, 1, a*shared + b, shared, 1},
		rows:    1, missed: missed, tested: 1,
	}
	m.whole = m.without(0, solver)
	return m
}

// centre gives a channel that is rebuilt by order the level of the channels on both sides. A faulty one keeps its own
// if its noise, which fills its range, cannot account for the difference.
func (s *Stage) centre(ch *channel) {
	m := &ch.model
	if m.basis != fromOrder {
		return
	}
	a, b := m.whole.weights[0], m.whole.weights[1]
	level := (a*s.channels[m.tapRoom[0].channel].level + b*s.channels[m.tapRoom[1].channel].level) / (a + b)
	if !ch.faulty || clearly*clearly*math.Abs(level-ch.level) < float64(ch.high)-float64(ch.low) {
		ch.level = level
	}
}

// missedBetween is the share of a peer's power that is missed by the mean of the channels so far away on both sides.
// It is the upper quartile, since order must hold for most of them.
func (s *Stage) missedBetween(c, distance int) float64 {
	column := func(j int) []float32 { return s.history.column(tap{channel: int32(j)}, s.window) }
	var room [peerCount]float64
	shares := room[:0]
	for away := 1; away <= 2*peerCount; away++ {
		for _, j := range [...]int{c - away, c + away} {
			if len(shares) < peerCount && s.isUsable(j) && s.isUsable(j-distance) && s.isUsable(j+distance) {
				shares = append(shares, mismatch(column(j), column(j-distance), column(j+distance)))
			}
		}
	}
	if len(shares) == 0 {
		return math.NaN()
	}
	slices.Sort(shares)
	return shares[len(shares)*3/4]
}
