package neighbours

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage"
)

const (
	// The order in the file is the order in space where the channels on both sides are useful, and miss
	// at most nearerShare of what two far ones miss. What all channels share would not do that.
	nearerShare = 2.0 / 3
	// farthestSide is the most places from a channel to a good one that it is rebuilt from.
	farthestSide = 2
)

// adoptOrder gives a channel that has never been good the weights that its peers have for the channels beside them,
// if those work, and its own samples show nothing better.
func (s *Stage) adoptOrder(c int, w *scratch) {
	ch := &s.channels[c]
	if ch.Passed || !(ch.faulty || ch.stretch.kind != stage.Good && (ch.model.chosenFrom == 0 || ch.model.basis == fromOrder)) {
		return
	}
	var room [2 * farthestSide]int
	sides := room[:0]
	for side := -farthestSide; side <= farthestSide; side++ {
		if side != 0 && s.isUsable(c+side) {
			sides = append(sides, side)
		}
	}
	if len(sides) == 0 || sides[0] > 0 || sides[len(sides)-1] < 0 {
		return
	}
	distance := min(peerCount, s.width/4) + 1
	far := s.borrow(c, []int{-distance, distance}, w).missed
	near := s.borrow(c, sides, w)
	// Its own weights hold even where the order fails, so they need not be clearly better.
	ownWillDo := ch.model.related() && ch.model.doubt() < max(near.missed, usefulShare/clearly)
	if ownWillDo || !(near.missed < min(usefulShare, far*nearerShare)) {
		return
	}
	ch.model, ch.stale = *near, true
	// A dead channel has no range of its own to bound its repair.
	for k := 0; k < len(sides) && !ch.faulty; k++ {
		ch.accept(s.channels[c+sides[k]].low)
		ch.accept(s.channels[c+sides[k]].high)
	}
	s.centre(ch)
}

// borrow returns one model that is fitted to all of c's peers, whose taps are so many places from each, and then from c.
// Each peer tests the weights of the earlier ones. The upper quartile of what they miss counts, since order must hold for most.
// It is NaN if they are too few to tell.
func (s *Stage) borrow(c int, sides []int, w *scratch) *model {
	m := &w.trial
	*m = model{basis: fromOrder, tapCount: len(sides), chosenFrom: float64(s.window.rows())}
	place := func(at int) (usable bool) {
		for k, side := range sides {
			m.tapRoom[k] = tap{channel: int32(at + side)}
		}
		return !slices.ContainsFunc(m.taps(), func(t tap) bool { return !s.isUsable(int(t.channel)) })
	}
	var room [peerCount]float64
	missed := room[:0]
	for j := range s.around(c) {
		if len(missed) == peerCount || !place(j) {
			continue
		}
		m.tested = 0
		m.learn(s.window.rows(), s.read(j, m, s.window, w), w)
		if m.tested > 0 {
			missed = append(missed, m.missed)
		}
	}
	place(c)
	m.missed, m.tested = math.NaN(), 1
	if slices.Sort(missed); len(missed) >= peerCount/2 {
		m.missed = missed[len(missed)*3/4]
	}
	return m
}

// centre gives a channel that is rebuilt by order the level of the channels beside it. A faulty one keeps its own
// if its noise, which fills its range, cannot account for the difference.
func (s *Stage) centre(ch *channel) {
	m := &ch.model
	if m.basis != fromOrder {
		return
	}
	level, total := 0.0, 0.0
	for k, t := range m.taps() {
		level, total = level+m.whole.weights[k]*s.channels[t.channel].level, total+m.whole.weights[k]
	}
	if level /= total; !ch.faulty || clearly*clearly*math.Abs(level-ch.level) < ch.high-ch.low {
		ch.level = level
	}
}
