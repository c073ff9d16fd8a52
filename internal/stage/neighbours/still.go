package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// stillShare is the share of a usual change within which samples count as equal. A dead amplifier's noise is within it,
// and four changes in five are beyond it.
const stillShare = 0.25

// run follows a channel's runs of samples that stand still.
type run struct {
	// anchor is the run's first sample, and last is its latest.
	anchor, last float64
	// kind is Good, or the damage that the run has been found to be.
	kind stage.Mark
	// held is whether the channel usually logs a reading many times, as a slow sensor does.
	held bool
	// An end of the range clips once the channel has been seen to stick there.
	clipsLow, clipsHigh bool
	// rows counts the samples after the anchor. repeats counts the latest of them that equal the one before, and alone
	// those at which most of the witnesses moved.
	rows, repeats, alone int
	// near and equal are of the good runs' rows and repeats. since counts the rows since they last took a block.
	near, equal lengths
	since       int
}

// lengths has the longest run that has ended in the block so far, and the length that recurs.
type lengths struct {
	longest int
	usual   float64
}

func (l *lengths) endBlock(scale *robust.Scale) {
	scale.Add(float64(l.longest))
	*l = lengths{usual: scale.Recurring()}
}

// exceeded reports whether a run is over twice the usual length, by more than a margin.
func (l *lengths) exceeded(rows, margin int) bool { return float64(rows-margin) > 2*l.usual }

// followRun counts a sample into the run, and gives that a kind if it is known already to be clipped.
// A sample that is only near the anchor counts once the channel has fallen quiet.
func (ch *channel) followRun(sample float64) {
	r := &ch.run
	distance := sample - r.anchor
	quiet := r.kind == stage.Flat || r.kind == stage.Good && ch.activity.brief[fast] < clearly*ch.usual.stillness
	if r.repeats > 0 && sample != r.last && r.kind == stage.Good && !ch.isRail(r.last) {
		r.equal.longest = max(r.equal.longest, r.repeats)
	}
	switch {
	case sample == r.last:
		r.rows, r.repeats = r.rows+1, r.repeats+1
	case quiet && distance*distance < ch.usual.stillness:
		r.rows, r.repeats = r.rows+1, 0
	default:
		if r.rows > 0 || r.kind != stage.Good || r.since >= blockRows {
			ch.endRun()
		}
		r.anchor = sample
	}
	r.last = sample
	r.since++
	if r.kind == stage.Good && (r.clipsHigh && sample == ch.high || r.clipsLow && sample == ch.low) {
		r.kind = stage.Clipped
	}
}

func (ch *channel) endRun() {
	r := &ch.run
	if r.kind == stage.Good {
		r.near.longest = max(r.near.longest, r.rows)
	}
	if r.since >= blockRows {
		r.near.endBlock(&ch.nearRuns)
		r.equal.endBlock(&ch.equalRuns)
		r.held, r.since = r.equal.usual >= briefRows && ch.equalRuns.Usual() >= briefRows, 0
	}
	r.rows, r.repeats, r.alone, r.kind = 0, 0, 0, stage.Good
}

// judgeRun gives a run that has become damage its kind, and returns how many of its earlier rows were damaged too.
// A run at an end of the range is clipped while the estimate lies beyond, and flat if that comes far back inside.
func (s *Stage) judgeRun(c int, w *scratch) (late int) {
	ch := &s.channels[c]
	r := &ch.run
	if s.mostMove(ch) {
		r.alone++
	}
	switch beyond := s.beyondRail(ch, w); {
	case r.kind == stage.Good && beyond > 1:
		r.kind = stage.Clipped
		r.clipsHigh, r.clipsLow = r.clipsHigh || r.last == ch.high, r.clipsLow || r.last == ch.low
		return r.repeats
	case (r.kind == stage.Good || beyond < -clearly) && s.isFlat(c):
		r.kind = stage.Flat
		// The run may hold the last good sample.
		if r.repeats > 0 {
			return r.repeats - 1
		}
		return r.rows - 1
	}
	return 0
}

// mostMove reports whether most of a channel's good witnesses have just moved: at all, if it repeats itself exactly,
// and otherwise by more than stillness.
func (s *Stage) mostMove(ch *channel) bool {
	balance := 0
	for _, j := range ch.model.witnesses() {
		switch witness := &s.channels[j].run; {
		case missing(*s.history.at(int(j), s.row)):
		case witness.rows == 0, ch.run.repeats > 0 && witness.repeats == 0:
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

// isFlat reports whether a channel has stood still for too long while its witnesses moved.
// Equal samples are seldom chance. Nearly equal ones often are, and an isolated channel may be of any kind.
func (s *Stage) isFlat(c int) bool {
	ch := &s.channels[c]
	r := &ch.run
	if !ch.member {
		return r.near.exceeded(r.alone, doubtRows)
	}
	repeats := r.repeats
	for rows := 1; repeats > 0 && rows <= s.inSight() && s.ahead(c, rows) == ch.swing; rows++ {
		repeats++
	}
	return r.near.exceeded(r.alone, lastingRows) || r.equal.exceeded(repeats, briefRows) && 2*r.alone > r.repeats
}

// isRail reports whether a sample is where the channel would clip. A quantity that cannot be negative rests at 0 by nature.
func (ch *channel) isRail(sample float64) bool {
	return sample != 0 && (sample == ch.high || sample == ch.low)
}

// beyondRail is for a channel that stands at an end of its range. It returns how far beyond that the estimate lies, in
// halves of a calm residual. It is 0 for any other channel.
func (s *Stage) beyondRail(ch *channel, w *scratch) float64 {
	r := &ch.run
	if r.repeats == 0 || !ch.isRail(r.last) || r.held || !ch.member || !(ch.usual.own[slow] > 0) {
		return 0
	}
	estimate, f := s.estimateOf(ch, w)
	calm := ch.calm(slow, f)
	beyond := (estimate - ch.swing) / math.Sqrt(calm/clearly)
	if r.last == ch.low {
		return -beyond
	}
	return beyond
}
