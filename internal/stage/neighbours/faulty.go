package neighbours

import (
	"iter"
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

// around yields the usable channels that are near c in the file, nearest first.
func (s *Stage) around(c int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for distance := 1; distance <= 2*peerCount; distance++ {
			if s.isUsable(c-distance) && !yield(c-distance) || s.isUsable(c+distance) && !yield(c+distance) {
				return
			}
		}
	}
}

// peers sums up the channels that are nearest to one in the file.
type peers struct {
	// power is the median of their powers, and loud the second greatest.
	power, loud float64
	// isArray is whether most are explained by their neighbours.
	isArray bool
}

func (s *Stage) peersOf(c int) peers {
	var powers, explained [peerCount]float64
	n := 0
	for j := range s.around(c) {
		powers[n], explained[n] = s.channels[j].power, s.channels[j].model.explained()
		if n++; n == peerCount {
			break
		}
	}
	// The median sorts them.
	median := robust.Median(powers[:n])
	return peers{power: median, loud: powers[max(n-2, n/2)], isArray: robust.Median(explained[:n]) > 1-usefulShare}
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
		case ch.failed:
		case ch.faulty && ch.power < clearly/2*s.peersOf(c).power,
			!ch.faulty && (ch.due || !ch.model.useful(&ch.model.whole)) && s.isFaulty(c):
			s.setFaulty(c, !ch.faulty)
			changed = true
		}
	}
	return changed
}

// isFaulty reports whether a channel is far louder than its peers, with something that the quiet ones do not have,
// in an array whose channels explain one another.
func (s *Stage) isFaulty(c int) bool {
	power, peers := s.channels[c].power, s.peersOf(c)
	return peers.isArray && peers.power > 0 && power > max(clearly*peers.power, 2*peers.loud) && s.isLonely(c, clearly*peers.power)
}

// isMember reports whether a channel is related to its neighbours, or is at least of one size with peers that are.
func (s *Stage) isMember(c int) bool {
	ch := &s.channels[c]
	if ch.model.related() {
		return true
	}
	peers := s.peersOf(c)
	return peers.isArray && ch.power < clearly*peers.power && peers.power < clearly*ch.power
}

// isLonely reports whether no channel under some power is much like c. Louder ones may have the same hum.
// Under an average reference they all hold a little of c, inverted, which does not count.
func (s *Stage) isLonely(c int, quiet float64) bool {
	own, sum := s.history.of(c, s.window), s.workers[0].residuals[:s.window.rows()]
	clear(sum)
	inverted := false
	for _, j := range s.usable {
		if int(j) == c {
			continue
		}
		other := s.history.of(int(j), s.window)
		blas.Saxpy(len(sum), -1, other, 1, sum, 1)
		if alike := correlation(own, other); math.Abs(alike) > leastCorrelation && s.channels[j].power < quiet {
			if alike > 0 {
				return false
			}
			inverted = true
		}
	}
	return !inverted || correlation(own, sum) > 1-zeroShare/2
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

// setFaulty changes what a channel's history is taken for, so its model is chosen anew, and no other may read it.
func (s *Stage) setFaulty(c int, faulty bool) {
	ch := &s.channels[c]
	ch.faulty, ch.model, ch.scales, ch.usual, ch.stretch, ch.episode = faulty, model{}, scales{}, usual{}, stretch{}, episode{}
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
