package neighbours

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/scalar"
	"github.com/rffbank/rffbank/internal/stage"
)

// stretch is a run of damage in progress. Its kind is Good if there is none.
type stretch struct {
	kind stage.Mark
	// age counts its rows so far, and swing is the estimate in the last of them.
	age   int
	swing float64
	// past is the residuals before the stretch, and then their forecasts.
	past residuals
}

// detected reports whether the stretch is one that the detector began, and so must end.
func (s *stretch) detected() bool { return isDetected(s.kind) }

func isDetected(kind stage.Mark) bool { return kind == stage.Pop || kind == stage.Noise }

// lostTrack reports whether the samples have said nothing for so long that the channel may be at any level.
func (s *stretch) lostTrack() bool { return s.age > doubtRows && !s.detected() }

// repair estimates a damaged sample from the good neighbours and the channel's good past, and decides what to write.
func (s *Stage) repair(c int, w *scratch) {
	ch := &s.channels[c]
	m, st, sample := &ch.model, &ch.stretch, s.in[c]
	spatial, f := s.estimateOf(ch, w)
	if st.kind == stage.Good {
		s.begin(c, f)
	}
	st.kind, st.age = ch.verdict, min(st.age+1, memoryRows)
	st.swing = spatial + st.past.next(m)
	if missing(st.swing) {
		st.swing, st.past = 0, residuals{}
	}
	estimate := ch.level + st.swing
	distance := float64(sample) - estimate

	switch {
	case !st.detected() && st.kind != stage.Impulse:
		// The next sample is compared with the estimate.
		ch.activity.note(st.swing)
		ch.evidence.residual = st.swing - spatial
	case ch.faulty && m.basis != fromOrder:
		// The noise is taken to have no level of its own.
		ch.level += distance / float64(min(st.age+blockRows, memoryRows))
	}
	ch.level += st.swing / levelRows
	if st.kind == stage.Noise {
		ch.activity.count(ch.swing)
	} else {
		ch.activity.count(st.swing)
	}

	if ch.episode.excused && st.detected() {
		s.marks[c] = asPlain(sample, s.out[c])
		return
	}
	s.out[c], s.marks[c] = ch.outcome(f, st.kind, st.age, estimate, sample, s.out[c])
	if st.detected() && ch.usual.missed[slow] > 0 {
		// The score is in deviations of the residual.
		s.setScore(c, scalar.Narrow(math.Abs(distance)/math.Sqrt(ch.usual.missed[slow])))
	}
}

// asPlain returns the mark of a sample that is left as plain clean has left it.
func asPlain(sample, plain float32) stage.Mark {
	if plain != sample {
		return stage.Impulse
	}
	return stage.Good
}

// outcome decides what stands for a sample in a stretch of so many rows: its estimate by a fit, plain clean's
// output, or nothing.
func (ch *channel) outcome(f *fit, kind stage.Mark, rows int, estimate float64, sample, plain float32) (float32, stage.Mark) {
	m, known := &ch.model, !missing(estimate) && ch.high >= ch.low
	switch {
	case kind == stage.Impulse && !(m.useful(f) && math.Abs(estimate-float64(plain)) < math.Sqrt(ch.usual.step)):
		// The neighbours may have the same glitch, so their estimate must be within a step of plain clean's.
		return plain, kind
	case known && ch.trusts(f, rows):
		return ch.bounded(estimate, sample, kind), kind
	case kind == stage.Impulse, kind == stage.Gap && rows <= briefRows && !missing(plain):
		return plain, kind
	case kind != stage.Gap:
		return plain, kind | stage.Unrepaired
	case known && rows <= doubtRows && !ch.member:
		// A guess from the channel's own past spares later filters a NaN.
		return ch.bounded(estimate, sample, kind), kind | stage.Unrepaired
	}
	return sample, kind | stage.Unrepaired
}

// trusts reports whether a fit may stand in for a stretch of so many rows.
func (ch *channel) trusts(f *fit, rows int) bool {
	m := &ch.model
	if ch.faulty {
		return ch.rebuilds(f)
	}
	return m.useful(f) || rows <= doubtRows && ch.member && f.lost != 1<<m.tapCount-1
}

// begin starts a stretch from the last good row. The rows since then are struck from history and from the level,
// so the repair is centred on the estimate, and not on where the damage had got to.
func (s *Stage) begin(c int, f *fit) {
	ch := &s.channels[c]
	m, st := &ch.model, &ch.stretch
	ch.late = int(min(int64(ch.late), doubtRows, s.row))
	start := s.row - int64(ch.late)
	if !ch.faulty {
		s.recall(st.past[:], c, f, ch.late+1)
		slices.Reverse(st.past[:])
	}
	for row := start; row < s.row; row++ {
		swing := s.history.at(c, row)
		estimate, _ := s.history.weigh(m, f, row)
		if estimate += st.past.next(m); !missing(*swing) && !missing(estimate) {
			ch.moveLevel((estimate - float64(*swing)) / levelRows)
		}
		*swing = nan32
	}
}

// bounded is the only way from an estimate to the output. It keeps it within half the range's width of the range of
// the good samples, and so within twice their peak about any level. A clipped sample's stays beyond its limit.
func (ch *channel) bounded(estimate float64, sample float32, kind stage.Mark) float32 {
	margin := (ch.high - ch.low) / 2
	low, high := ch.low-margin, ch.high+margin
	switch {
	case kind == stage.Clipped && float64(sample) == ch.high:
		low = float64(sample)
	case kind == stage.Clipped:
		high = float64(sample)
	}
	return scalar.Narrow(min(max(estimate, low), high))
}
