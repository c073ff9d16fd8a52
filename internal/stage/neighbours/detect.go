package neighbours

import (
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

const (
	// briefRows and lastingRows are the spans over which power is taken. The first bridges a wave's crossing of zero,
	// and the second is half a second of EEG.
	briefRows   = 8
	lastingRows = 64
	// restRows is how often a calm channel is looked at, which saves most of the time. Damage that is too small to
	// wake the detector takes longer than that to count.
	restRows = 16

	// clearly is the ratio from which one power is clearly more than another: twice the amplitude.
	clearly = 4
	// calmPower is the most power of a residual that is calm, over the usual one: three deviations.
	calmPower = 9
	// grossShare is the least power that damage adds, over the channel's usual one. What is smaller does little harm.
	grossShare = 1.0 / 3
	// defaultThreshold is the threshold for which those two are stated.
	defaultThreshold = 6

	// rowEvidence is the most that a row counts for, in tolerances. So suspicion takes 12 rows, which is longer than a spike.
	rowEvidence = 6
	// wavyEvidence is the same on a channel whose lone waves recur. Suspicion then takes longer than lastingRows.
	wavyEvidence = 1.5
)

// evidence is what the detector knows of a channel.
type evidence struct {
	// alert is whether there is any evidence to speak of. suspect is whether the residual has been gross, and has not
	// since become clearly less.
	alert, suspect bool
	// residual is the last row's.
	residual float64
	// unusual is the residual's power over briefRows in each aspect, over calm.
	// gross is the power that it adds over lastingRows, over the tolerance.
	unusual, gross [aspects]float64
	// damagedRows counts the damaged rows of this suspicion. A jump counts as lastingRows of them.
	damagedRows int
}

// rests reports whether the detector may skip a row. A channel that holds its readings steps by nature.
// While all is calm, it is enough to look at one row in restRows,
// and at those in which the channel is clearly loud.
func (ch *channel) rests(row int64) bool {
	if ch.run.held && ch.stretch.kind == stage.Good {
		return true
	}
	a, u := &ch.activity, &ch.usual
	return !ch.evidence.alert && row%restRows != 0 && a.swing*a.swing < clearly*u.own[slow] && a.change*a.change < clearly*u.own[fast]
}

// detect is the detector of the package's description.
func (s *Stage) detect(c int, w *scratch) {
	ch := &s.channels[c]
	e, a := &ch.evidence, &ch.activity
	estimate, f := s.estimateOf(ch, w)
	if !e.alert {
		e.residual = a.swing - a.change - s.history.weighGood(ch.model.taps(), &f.weights, s.row-1)
	}
	residual := ch.swing - estimate
	jump := residual - e.residual
	e.residual = residual
	if ch.stretch.kind == stage.Impulse {
		// Plain clean may have hidden the slope of a wave.
		a.earlier = jump - ch.stretch.offset
	}

	s.weighEvidence(ch, f, slow, ch.swing, residual)
	calm := s.weighEvidence(ch, f, fast, a.change, jump)
	if ch.model.witnesses.count < jury && !e.suspect {
		e.gross[slow] = 0
	}
	unusual, gross := greater(e.unusual[slow], e.unusual[fast]), greater(e.gross[slow], e.gross[fast])
	// The rows in sight can give only about half of the evidence.
	if unusual > 1 && !e.suspect && 2*e.gross[slow] > 1 {
		gross = greater(s.evidenceAhead(c, f), gross)
	}
	ch.updateSuspicion(unusual, gross)

	switch {
	case e.suspect && unusual > 1, ch.stretch.fading:
		e.damagedRows = min(e.damagedRows+1, lastingRows)
		ch.verdict = stage.Noise
		if ch.stretch.kind == stage.Pop && e.gross[fast] < 1 {
			ch.verdict = stage.Pop
		}
	case added(a.change, jump) > calm:
		if ch.verdict = s.judgeJump(c, jump, calm, f); ch.verdict != stage.Good {
			e.convict()
		}
	}
	if ch.verdict == stage.Good {
		s.noteReach(ch)
	} else if ch.stretch.kind == stage.Good {
		ch.late = s.dateOnset(c, f)
	}
}

// weighEvidence adds a row to the evidence in one aspect, and returns the power of a calm residual.
func (s *Stage) weighEvidence(ch *channel, f *fit, aspect int, swing, residual float64) (calm float64) {
	e, power, level := &ch.evidence, residual*residual, arrayLevel{1, 1}
	// Most rows are calm even at the usual level, which spares asking the witnesses.
	if 2*power > calmPower*ch.usual.missed[aspect] {
		level = s.levelAround(ch, aspect, false)
	}
	calm, tolerance := ch.tolerances(aspect, f, level)
	if ch.stretch.kind == stage.Pop {
		// A pop does not end because the array grows loud.
		calm /= level.shared
	}
	e.unusual[aspect] += (lesser(power/calm, clearly) - e.unusual[aspect]) * (1.0 / briefRows)
	e.gross[aspect] = ch.addEvidence(e.gross[aspect], added(swing, residual)/tolerance)
	return calm
}

// tolerances returns the most power of a calm residual, and the most that one may add for long.
func (ch *channel) tolerances(aspect int, f *fit, level arrayLevel) (calm, tolerance float64) {
	own := ch.usual.own[aspect]
	calm = ch.strictness * calmPower * (ch.usual.missed[aspect] + ch.model.extra(f)*own) * level.shared
	// A source that is new may reach this channel more strongly than any weight foresees.
	novel := level.shared*level.loudest/2 - 1
	// A channel that has stepped to a new level may do so again.
	return calm, greater(calm*level.loudest, ch.strictness*greater(own*greater(novel, grossShare), clearly*ch.shift))
}

// added is the power that a residual adds to a swing. Damage adds power to its own channel. A neighbour's damage
// adds it to the estimate, and so counts in the channel's favour.
func added(swing, residual float64) float64 {
	estimate := swing - residual
	return lesser(residual*residual, swing*swing-estimate*estimate)
}

// addEvidence moves a mean over lastingRows on by a row.
func (ch *channel) addEvidence(mean, power float64) float64 {
	most := float64(rowEvidence)
	// The wave in hand would be one more, and the count has faded a little.
	if ch.waves+1 > robust.Recurrences-0.5 {
		most = wavyEvidence
	}
	return greater(mean+(lesser(greater(power, -1), most)-mean)*(1.0/lastingRows), 0)
}

// updateSuspicion takes the greater evidence of the two aspects.
func (ch *channel) updateSuspicion(unusual, gross float64) {
	e := &ch.evidence
	e.suspect = gross > 1 || e.suspect && clearly*gross > 1
	if !e.suspect && e.damagedRows > 0 {
		// What rose smoothly and was soon over may have been a wave.
		if e.damagedRows < lastingRows {
			ch.waves++
		}
		e.damagedRows = 0
	}
	e.alert = e.suspect || clearly*greater(unusual, 2*gross) > 1
}

// convict makes a channel suspect at once.
func (e *evidence) convict() {
	e.alert, e.suspect, e.damagedRows = true, true, lastingRows
	e.unusual[fast], e.gross[slow] = clearly, max(e.gross[slow], 1)
}

// evidenceAhead returns what the gross evidence in the swings will be after the rows in sight.
func (s *Stage) evidenceAhead(c int, f *fit) float64 {
	ch := &s.channels[c]
	o, gross := s.lookAhead(c, f), ch.evidence.gross[slow]
	_, tolerance := ch.tolerances(slow, f, s.levelAround(ch, slow, true))
	for k := 1; k < len(o.swings); k++ {
		gross = ch.addEvidence(gross, added(o.swings[k], o.residuals[k])/tolerance)
	}
	return gross
}

// dateOnset returns how many rows ago the damage that has just been found began. That is where the evidence since is
// greatest that the residual has not been clearly calm, as in a cumulative sum test.
func (s *Stage) dateOnset(c int, f *fit) (late int) {
	ch := &s.channels[c]
	calm, _ := ch.tolerances(slow, f, s.levelAround(ch, slow, false))
	sum, most := 0.0, 0.0
	for rows := 1; rows <= doubtRows && sum > most-briefRows; rows++ {
		row := s.row - int64(rows)
		residual := float64(*s.history.at(c, row)) - s.history.weighGood(ch.model.taps(), &f.weights, row)
		if missing(residual) {
			break
		}
		if sum += lesser(clearly*residual*residual/calm, clearly) - 1; sum > most {
			most, late = sum, rows
		}
	}
	return late
}
