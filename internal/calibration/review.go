package calibration

import (
	"math"

	"github.com/rffbank/rffbank/internal/backend"
)

// New units cost a filter its model, so they are given only when the old ones are far out for two windows.
// Impulses, a heartbeat's pauses and a stuck sensor change nothing.
const (
	// far is the distance from the centre, in scales, beyond which a third of each window must lie.
	far = 8
	// quiet is how many times smaller than its scale a channel's spread must be.
	quiet = 32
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

// review returns the units that channel c should have, going by its probes and those of the latest window.
func (w *Watch) review(c int, latest []float32) backend.Calibration {
	ch := &w.channels[c]
	now := ch.Calibration
	switch {
	case ch.Stage == Rough && now.Scale > 0:
		// By the third review, both windows are from after the channel came alive.
		if ch.Age++; ch.Age < 3 {
			return now
		}
		ch.Stage, w.stale = Settled, true
		if to, ok := w.probeUnits(c, w.probes); ok && !similar(now, to) {
			return to
		}
	case ch.Stage != Settled || w.fixed:
	case w.strayed(c):
		// The earlier window may straddle the jump.
		to, ok := w.probeUnits(c, latest)
		if !ok || to.Scale < now.Scale && to.Scale > now.Scale/quiet {
			to.Scale = now.Scale
		}
		return to
	case w.calm(c):
		if to, ok := w.probeUnits(c, w.probes); ok && to.Scale < now.Scale/quiet {
			return to
		}
	}
	return now
}

// probeUnits is false if channel c's probes are too few or too alike to give a scale.
func (w *Watch) probeUnits(c int, probes []float32) (backend.Calibration, bool) {
	if w.scratch = appendFinite(w.scratch[:0], probes, len(w.channels), c); len(w.scratch) < Probes/4 {
		return w.channels[c].Calibration, false
	}
	to := spread(w.scratch)
	return to, to.Scale > 0
}

func similar(a, b backend.Calibration) bool {
	return a.Scale < 1.5*b.Scale && b.Scale < 1.5*a.Scale && math.Abs(a.Centre-b.Centre) < b.Scale
}

// strayed reports whether a third of each window's probes are far from the centre.
func (w *Watch) strayed(c int) bool {
	ch, width := &w.channels[c], len(w.channels)
	for half := range 2 {
		outside, present := 0, 0
		for k := half * Probes / 2; k < (half+1)*Probes/2; k++ {
			if v := w.probes[k*width+c]; finite(v) {
				present++
				if math.Abs(float64(v)-ch.Centre) > far*ch.Scale {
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
func (w *Watch) calm(c int) bool {
	width, step, moves := len(w.channels), w.channels[c].Scale*4/quiet, 0
	for k := 1; k < Probes && moves <= Probes/4; k++ {
		if math.Abs(float64(w.probes[k*width+c])-float64(w.probes[(k-1)*width+c])) > step {
			moves++
		}
	}
	return moves <= Probes/4
}
