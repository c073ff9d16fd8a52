package calibration

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// New units cost a filter its model, so they are given only when the old ones are far out for two windows.
// Impulses, a heartbeat's pauses and a stuck sensor change nothing.
const (
	// far is the distance from the centre, in scales, beyond which a third of each window must lie.
	far = 8
	// wandered takes the place of far in a channel that may wander, as a temperature does through the year.
	wandered = 32
	// quiet is how many times smaller than its scale a channel's spread must be.
	quiet = 32
	// silent takes the place of quiet in a channel that may pause, as speech does.
	silent = 2048
	// moveSize is a difference between probes, in scales, that is more than a quiet channel's 5th to 95th percentile.
	moveSize = 4.0 / quiet
	// outgrown is how many times its scale a rough channel's peak must be.
	outgrown = 8
)

// track follows a channel that has not settled.
func (ch *Channel) track(v float32) {
	if !finite(v) || ch.Stage == Settled {
		return
	}
	if ch.Stage == Unseen {
		ch.Stage, ch.First = Rough, float64(v)
	}
	if d := math.Abs(float64(v) - ch.First); d > ch.Peak {
		ch.Peak = d
	}
}

// roughUnits gives a channel that has come alive units to work in until it has a window of probes.
func (ch *Channel) roughUnits() backend.Calibration {
	if ch.Stage != Rough || ch.Scale > 0 && ch.Peak <= outgrown*ch.Scale {
		return ch.Calibration
	}
	to := units(ch.First, ch.Peak/2)
	if to != ch.Calibration {
		ch.Age = 0
	}
	return to
}

// reviewAll reviews the channels of a span that ends a window.
func (s *stripe) reviewAll(p span) {
	half := len(s.probes) / 2
	latest := s.probes[int((p.to/window-1)%2)*half:][:half]
	s.run(s.channels[p.low:p.high], latest[p.low:], len(s.channels))
	for c := p.low; c < p.high; c++ {
		if s.channels[c].Stage != Settled || !s.passes(c-p.low) {
			s.note(int(p.to-p.origin), c, s.review(c, latest, s.centred(c-p.low)))
		}
	}
}

// review returns the units that channel c should have, going by its probes and those of the latest window.
// centred says that the screen has proved it not to have strayed.
func (s *stripe) review(c int, latest []float32, centred bool) backend.Calibration {
	ch := &s.channels[c]
	now := ch.Calibration
	switch {
	case ch.Stage == Rough && now.Scale > 0:
		// By the third review, both windows are from after the channel came alive.
		ch.Age++
		if ch.Age < 3 {
			return now
		}
		ch.Stage, s.stale = Settled, true
		if to, ok := s.probeUnits(c, s.probes); ok && !now.IsLike(to) {
			return to
		}
	case ch.Stage != Settled || s.fixed:
	case !centred && s.strayed(c):
		// The earlier window may straddle the jump.
		to, ok := s.probeUnits(c, latest)
		if !ok || to.Scale < now.Scale && to.Scale > s.leastScale(c) {
			to.Scale = now.Scale
		}
		return to
	case s.calm(c):
		if to, ok := s.probeUnits(c, s.probes); ok && to.Scale < s.leastScale(c) {
			return to
		}
	}
	return now
}

// leastScale is the spread under which channel c's units no longer fit.
func (s *stripe) leastScale(c int) float64 {
	if s.mayPause[c] {
		return s.channels[c].Scale / silent
	}
	return s.channels[c].Scale / quiet
}

// probeUnits is false if channel c's probes are too few or too alike to give a scale.
func (s *stripe) probeUnits(c int, probes []float32) (backend.Calibration, bool) {
	if s.take(probes, len(s.channels), c) < Probes/4 {
		return s.channels[c].Calibration, false
	}
	to := s.spread()
	return to, to.Scale > 0
}

// strayed reports whether a third of each window's probes are far from the centre.
func (s *stripe) strayed(c int) bool {
	ch, width := &s.channels[c], len(s.channels)
	reach := far * ch.Scale
	if s.mayWander[c] {
		reach = wandered * ch.Scale
	}
	for half := range 2 {
		outside, present := 0, 0
		for k := half * Probes / 2; k < (half+1)*Probes/2; k++ {
			if v := s.probes[k*width+c]; finite(v) {
				present++
				if math.Abs(float64(v)-ch.Centre) > reach {
					outside++
				}
			}
		}
		if 3*outside <= present {
			return false
		}
	}
	return true
}

// calm is a quick test that spares a live channel the cost of probeUnits: few of its probes differ much from
// the one before.
func (s *stripe) calm(c int) bool {
	width, step := len(s.channels), s.channels[c].Scale*moveSize
	moves, repeats := 0, 0
	for k := 1; k < Probes && moves <= Probes/4; k++ {
		difference := math.Abs(float64(s.probes[k*width+c]) - float64(s.probes[(k-1)*width+c]))
		if difference > step {
			moves++
		}
		if difference == 0 {
			repeats++
		}
	}
	// A stuck channel has no scale to offer.
	return moves <= Probes/4 && repeats < Probes-1
}
