package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/scalar"
	"github.com/rffbank/rffbank/internal/stage"
)

// levelRows is the memory of a level. What is slower is drift, which electrodes do not share.
const levelRows = 64

// stepRow is the four steps of the package's description.
func (s *Stage) stepRow(frozen bool) {
	s.each(rowStripe, (*Stage).screen)
	s.each(rowStripe, (*Stage).judge)
	for c := range s.width {
		s.enter(c)
	}
	for c, mark := range s.marks {
		if mark != stage.Good {
			s.repair(c, &s.workers[0])
		}
	}
	s.row++
	if s.row%lessonRows == 0 && !frozen {
		s.learn()
	}
	if s.row%windowRows == 0 {
		s.history.slide()
	}
}

// screen looks at a channel's new sample by itself, and shows it to the neighbours unless it is known to be damaged.
func (s *Stage) screen(c int, _ *scratch) {
	ch, sample := &s.channels[c], float64(s.in[c])
	ch.verdict, ch.late, ch.acquitted = stage.Good, 0, 0
	shown := s.history.at(c, s.row)
	*shown = nan32
	if ch.Passed {
		return
	}
	if missing(sample) {
		ch.verdict = stage.Gap
		return
	}
	ch.followRun(sample)
	ch.verdict = ch.run.kind
	isImpulse := s.out[c] != s.in[c]
	if ch.verdict == stage.Good && (missing(ch.level) || ch.stretch.lostTrack() && !isImpulse) {
		ch.level = float64(s.out[c]) - ch.stretch.swing
	}
	ch.swing = sample - ch.level
	if ch.verdict == stage.Good {
		ch.activity.note(ch.swing)
		if !isImpulse && (!ch.stretch.detected() || ch.faulty) {
			*shown = scalar.Narrow(ch.swing)
		}
	}
}

// judge gives the verdicts that need the neighbours.
func (s *Stage) judge(c int, w *scratch) {
	ch := &s.channels[c]
	if ch.Passed || ch.verdict == stage.Gap {
		return
	}
	// A channel that has yet to move may be waiting for an arrival. If it never does, findFaulty says so.
	if r := &ch.run; (r.repeats > 0 || r.rows > briefRows) && int64(r.rows) < s.row && r.kind != stage.Flat && ch.judged() && ch.high > ch.low {
		ch.late = s.judgeRun(c, w)
		ch.verdict = ch.run.kind
	}
	switch {
	case ch.faulty:
		ch.verdict = stage.Noise
	case ch.verdict == stage.Good && ch.member && ch.judged() && ch.usual.own[fast] > 0 && !ch.rests(s.row):
		s.detect(c, w)
	}
	switch {
	case s.out[c] == s.in[c]:
	case ch.verdict == stage.Good && ch.stretch.detected() && math.Abs(ch.swing-ch.stretch.swing) < math.Abs(float64(s.out[c]-s.in[c]))/2:
		// Plain clean has learned the damage, and takes its end for an impulse.
		s.out[c] = s.in[c]
		s.setScore(c, 0)
	case ch.verdict == stage.Good, isDetected(ch.verdict) && !ch.stretch.detected():
		ch.verdict = stage.Impulse
	}
}

func (s *Stage) setScore(c int, score float32) {
	if s.scores != nil {
		s.scores[c] = score
	}
}

// judged reports whether anything but a gap can be damage.
func (ch *channel) judged() bool { return !ch.Passed && ch.strictness <= math.MaxFloat64 }

// estimateOf returns what the good neighbours make of a channel's swing in the row in hand, and the fit that says so.
func (s *Stage) estimateOf(ch *channel, w *scratch) (float64, *fit) {
	m := &ch.model
	estimate, lost := s.history.weigh(m, &m.whole, s.row)
	if lost == 0 {
		return estimate, &m.whole
	}
	if ch.stale || lost != ch.part.lost {
		ch.part, ch.stale = m.without(lost, &w.solver), false
	}
	estimate, _ = s.history.weigh(m, &ch.part, s.row)
	return estimate, &ch.part
}

// enter makes a channel's verdict known to its neighbours.
func (s *Stage) enter(c int) {
	ch := &s.channels[c]
	s.marks[c] = ch.verdict
	switch {
	case ch.Passed:
		s.out[c] = s.in[c]
	case ch.verdict == stage.Good:
		if ch.stretch.kind != stage.Good {
			*s.history.at(c, s.row), ch.stretch = scalar.Narrow(ch.swing), stretch{}
		}
		ch.accept(float64(s.in[c]))
		ch.activity.count(ch.swing)
		ch.level += ch.swing * (1.0 / levelRows)
	case !ch.faulty:
		*s.history.at(c, s.row) = nan32
	}
}

// accept widens the range to hold a good sample.
func (ch *channel) accept(sample float64) {
	if sample > ch.high {
		ch.high, ch.run.clipsHigh = sample, false
	}
	if sample < ch.low {
		ch.low, ch.run.clipsLow = sample, false
	}
}
