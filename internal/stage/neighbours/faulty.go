package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

const (
	// peerCount is the number of channels, nearest in the file, with which one is compared. Two bad ones among
	// them do not move the median.
	peerCount = 8
	// leastCorrelation is what a real source gives. Noise of clearly more power than the signal leaves less.
	leastCorrelation = 0.5
	// zeroShare is the most of a channel's power that rounding and filters leave in the sum of an average reference.
	zeroShare = 0.01
)

// peers lists the usable channels that are nearest to c in the file.
func (s *Stage) peers(c int, room *[peerCount]int) []int {
	peers := room[:0]
	for distance := 1; distance <= 2*peerCount; distance++ {
		for _, j := range [...]int{c - distance, c + distance} {
			if len(peers) < peerCount && s.isUsable(j) {
				peers = append(peers, j)
			}
		}
	}
	return peers
}

func (s *Stage) isUsable(c int) bool { return c >= 0 && c < s.width && s.channels[c].usable() }

// amongPeers returns the median of a measure of c's peers.
func (s *Stage) amongPeers(c int, measure func(j int) float64) float64 {
	var room [peerCount]int
	var values [peerCount]float64
	peers := s.peers(c, &room)
	for k, j := range peers {
		values[k] = measure(j)
	}
	return robust.Median(values[:len(peers)])
}

// power is the usual power of a channel's swings, in whatever its history holds.
func (s *Stage) power(c int) float64 {
	var scale robust.Scale
	swings := s.history.column(tap{channel: int32(c)}, s.window)
	for len(swings) >= blockRows/2 {
		block := swings[:min(len(swings), blockRows)]
		sum, good := 0.0, 0.0
		for _, swing := range block {
			if !missing(swing) {
				sum, good = sum+float64(swing)*float64(swing), good+1
			}
		}
		if good > 0 {
			scale.Add(sum / good)
		}
		swings = swings[len(block):]
	}
	return scale.Usual()
}

// findFaulty judges the channels that have no good past to be judged by, against their peers. It reports whether any
// has changed its state.
func (s *Stage) findFaulty() (changed bool) {
	for c := range s.width {
		ch := &s.channels[c]
		switch {
		case !ch.judged():
		case ch.high == ch.low && len(s.usable) > 0 && ch.run.rows >= blockRows:
			ch.run.kind = stage.Flat
		case ch.faulty && !ch.failed && s.power(c) < clearly/2*s.peerPower(c):
			s.setFaulty(c, false)
			changed = true
		case !ch.faulty && (ch.due || !ch.failed && !ch.model.useful(&ch.model.whole)) && s.isFaulty(c):
			s.setFaulty(c, true)
			changed = true
		}
	}
	return changed
}

func (s *Stage) peerPower(c int) float64 { return s.amongPeers(c, s.power) }

// isFaulty reports whether a channel is far louder than its peers, with something that the quiet ones do not have,
// in an array whose channels explain one another.
func (s *Stage) isFaulty(c int) bool {
	ch := &s.channels[c]
	own := ch.scales.own[slow].Usual()
	// The scales are at hand, and rule out nearly every channel.
	if !(own > clearly*s.amongPeers(c, func(j int) float64 { return s.channels[j].scales.own[slow].Usual() })) || !s.hasArray(c) {
		return false
	}
	var room [peerCount]int
	var loudest ranks
	for _, j := range s.peers(c, &room) {
		loudest.add(s.power(j))
	}
	power, peers := s.power(c), s.peerPower(c)
	return peers > 0 && power > clearly*peers && 2*power > clearly*loudest.shared() && s.isLonely(c, clearly*peers)
}

// isMember reports whether a channel is related to its neighbours, or is at least of one size with peers that are.
func (s *Stage) isMember(c int) bool {
	ch := &s.channels[c]
	if ch.model.related() {
		return true
	}
	if !s.hasArray(c) {
		return false
	}
	power, peers := s.power(c), s.peerPower(c)
	return power < clearly*peers && peers < clearly*power
}

// hasArray reports whether a channel's peers explain one another.
func (s *Stage) hasArray(c int) bool {
	return s.amongPeers(c, func(j int) float64 { return s.channels[j].model.explained() }) > 1-usefulShare
}

// isLonely reports whether no channel under some power is much like c. Louder ones may have the same hum.
// Under an average reference they all hold a little of c, inverted, which does not count.
func (s *Stage) isLonely(c int, quiet float64) bool {
	own, sum := s.history.column(tap{channel: int32(c)}, s.window), s.workers[0].residuals[:s.window.rows()]
	clear(sum)
	inverted := false
	for _, j := range s.usable {
		if int(j) == c {
			continue
		}
		other := s.history.column(tap{channel: j}, s.window)
		blas.Saxpy(len(sum), -1, other, 1, sum, 1)
		if alike := correlation(own, other); math.Abs(alike) > leastCorrelation && s.power(int(j)) < quiet {
			if alike > 0 {
				return false
			}
			inverted = true
		}
	}
	return !inverted || mismatch(own, sum, sum) < zeroShare
}

// correlation is that of two columns, over the rows in which both are good.
func correlation(a, b []float32) float64 {
	var aa, ab, bb float64
	for i := range a {
		if x, y := float64(a[i]), float64(b[i]); !missing(x + y) {
			aa, ab, bb = aa+x*x, ab+x*y, bb+y*y
		}
	}
	return ab / math.Sqrt(aa) / math.Sqrt(bb)
}

// mismatch is the share of a column's power that the mean of two others misses, over the rows in which all are good.
func mismatch(own, a, b []float32) float64 {
	var power, missed float64
	for i := range own {
		x := float64(own[i])
		if miss := x - (float64(a[i])+float64(b[i]))/2; !missing(miss) {
			power, missed = power+x*x, missed+miss*miss
		}
	}
	if !(power > 0) {
		return 1
	}
	return missed / power
}

// setFaulty changes what a channel's history is taken for, so its model is chosen anew.
func (s *Stage) setFaulty(c int, faulty bool) {
	ch := &s.channels[c]
	ch.faulty, ch.model, ch.scales, ch.usual, ch.stretch = faulty, model{}, scales{}, usual{}, stretch{}
	if !faulty {
		return
	}
	for j := range s.width {
		m := &s.channels[j].model
		for k, t := range m.taps() {
			if int(t.channel) == c {
				m.tapRoom[k] = tap{channel: int32(s.width)}
			}
		}
	}
}

// doubt is the share of the rebuilt signal's power that a faulty channel's own weights get wrong by chance.
func (m *model) doubt() float64 {
	if m.basis != fromChanges || m.tapCount == 0 {
		return math.Inf(1)
	}
	return float64(m.tapCount) / m.rows * m.whole.left / (1 - m.whole.left)
}

// rebuilds reports whether a fit may stand in for a faulty channel.
func (ch *channel) rebuilds(f *fit) bool {
	m := &ch.model
	if m.basis == fromOrder {
		return m.useful(f)
	}
	// What is rebuilt must be of the neighbours' size. Otherwise the channel is of another kind, and not faulty.
	explained, loudest := 1-m.whole.left, 0.0
	for k := range m.tapCount {
		loudest = max(loudest, m.moments.at(k+1, k+1))
	}
	return m.related() && m.doubt() < usefulShare && m.extra(f) < usefulShare*explained && explained*m.moments[0] < clearly*loudest
}
