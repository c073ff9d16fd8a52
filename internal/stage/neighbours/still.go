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
	anchor, last float32
	// kind is Good, or the damage that the run has been found to be.
	kind stage.Mark
	// held is whether the channel usually logs a reading many times, as a slow sensor does.
	held bool
	// An end of the range clips once the channel has been seen to stick there.
	clipsLow, clipsHigh bool
	// rows counts the samples after the anchor. repeats counts the latest of them that equal the one before, and alone those at
	// which most of the witnesses moved.
	rows, repeats, alone int
	// near and equal are of the good runs' rows and repeats. since counts the rows since they last took a block.
	near, equal lengths
	since       int
	// quiet is how far below its usual level the array is, in a run that has lasted.
	quiet float64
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

// staysStill counts a sample into the runs, and reports whether it is known already to be flat or clipped.
// One that is only near the anchor counts once the channel has fallen quiet.
func (ch *channel) staysStill(sample float32) bool {
	r := &ch.run
	distance := float64(sample) - float64(r.anchor)
	tolerance := ch.usual.stillness
	quiet := r.kind == stage.Flat || r.kind == stage.Good && ch.activity.brief[fast] < clearly*tolerance
	if r.rows > briefRows {
		tolerance *= r.quiet
	}
	if r.repeats > 0 && sample != r.last && r.kind == stage.Good && !ch.isRail(r.last) {
		r.equal.longest = max(r.equal.longest, r.repeats)
	}
	switch {
	case sample == r.last:
		r.rows, r.repeats = r.rows+1, r.repeats+1
	case quiet && distance*distance < tolerance:
		r.rows, r.repeats = r.rows+1, 0
	default:
		if r.rows > 0 || r.kind != stage.Good || r.since >= blockRows {
			ch.endRun()
		}
		r.anchor = sample
	}
	r.last = sample
	r.since++
	if r.clipsHigh && sample == ch.high || r.clipsLow && sample == ch.low {
		r.kind = stage.Clipped
	}
	return r.kind != stage.Good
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

// isStuck reports whether a run has become damage, and gives it its kind.
func (s *Stage) isStuck(c int, w *scratch) bool {
	ch := &s.channels[c]
	r := &ch.run
	if !(ch.high > ch.low) {
		return false
	}
	if r.repeats > 0 && s.isClipped(ch, w) {
		r.kind = stage.Clipped
		r.clipsHigh, r.clipsLow = r.clipsHigh || r.last == ch.high, r.clipsLow || r.last == ch.low
		return true
	}
	if s.mostMove(ch) {
		r.alone++
	}
	repeats := r.repeats
	for rows := 1; repeats > 0 && rows <= hindsightRows && s.ahead(c, rows) == float64(r.last); rows++ {
		repeats++
	}
	// Equal samples are seldom chance. Nearly equal ones often are, and an isolated channel may be of any kind.
	flat := r.near.exceeded(r.alone, doubtRows)
	if ch.member {
		flat = r.near.exceeded(r.alone, lastingRows) || r.equal.exceeded(repeats, briefRows) && 2*r.alone > r.repeats
	}
	if flat {
		r.kind = stage.Flat
	}
	return flat
}

// damagedRows counts the rows of a damaged run before the latest. A flat run may hold the last good sample.
func (r *run) damagedRows() int {
	switch {
	case r.kind == stage.Clipped:
		return r.repeats
	case r.repeats > 0:
		return r.repeats - 1
	}
	return r.rows - 1
}

// isRail reports whether a sample is where the channel would clip. A quantity that cannot be negative rests at 0 by nature.
func (ch *channel) isRail(sample float32) bool {
	return sample != 0 && (sample == ch.high || sample == ch.low)
}

// isClipped reports whether a channel stands at an end of its range, and should have gone beyond it.
func (s *Stage) isClipped(ch *channel, w *scratch) bool {
	r := &ch.run
	if !ch.isRail(r.last) || r.held || !ch.member || !(ch.usual.own[slow] > 0) {
		return false
	}
	estimate, f := s.estimateOf(ch, w)
	calm, _ := ch.tolerances(slow, f, arrayLevel{1, 1})
	beyond := estimate - ch.swing
	if ch.run.last == ch.low {
		beyond = -beyond
	}
	return beyond > math.Sqrt(calm/clearly)
}

// mostMove reports whether most of a channel's good witnesses have just moved: at all, if it repeats itself exactly,
// and otherwise by more than stillness.
func (s *Stage) mostMove(ch *channel) bool {
	balance := 0
	for _, j := range ch.model.witnesses.channels() {
		switch {
		case missing(*s.history.at(int(j), s.row)):
		case s.channels[j].run.rows == 0, ch.run.repeats > 0 && s.channels[j].run.repeats == 0:
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}
