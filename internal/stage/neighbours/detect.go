package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/scalar"
	"github.com/rffbank/rffbank/internal/stage"
)

const (
	// briefRows and lastingRows are the spans over which power is taken. The first bridges a wave's crossing of zero,
	// and the second is half a second of EEG.
	briefRows   = 8
	lastingRows = 64
	// restRows is how often a calm channel is looked at, which saves most of the time. Damage that is too small to
	// wake the detector takes longer than that to count.
	restRows = 32

	// clearly is the ratio from which one power is clearly more than another: twice the amplitude.
	clearly = 4
	// calmPower is the most power of a residual that is calm, over the usual one: three deviations.
	calmPower = 9
	// grossShare is the least power that damage adds, over the channel's usual one. What is smaller does little harm.
	grossShare = 1.0 / 3
	// defaultThreshold is the threshold for which those two are stated.
	defaultThreshold = 6

	// rowEvidence is the most that a row counts for, in tolerances. So an episode takes six rows to open, which is
	// longer than a spike.
	rowEvidence = 12
	// abrupt is how many times the changes beside it a jump must be. A wave has slopes.
	abrupt = 3
)

// evidence is what the detector knows of a channel.
type evidence struct {
	// alert is whether there is any evidence to speak of.
	alert bool
	// residual is the last row's.
	residual float64
	// unusual is the residual's power over briefRows in each aspect, over calm.
	// gross is the power that it adds over lastingRows, over the tolerance.
	unusual, gross [aspects]float64
}

// rests reports whether the detector may skip a row. A channel that holds its readings steps by nature.
// While all is calm, it is enough to look at one row in restRows, and at those in which the channel is clearly loud.
func (ch *channel) rests(row int64) bool {
	if ch.run.held && !ch.episode.open {
		return true
	}
	a, u := &ch.activity, &ch.usual
	return !ch.evidence.alert && row%restRows != 0 && a.swing*a.swing < clearly*u.own[slow] && a.change*a.change < clearly*u.own[fast]
}

// detect is the detector of the package's description.
func (s *Stage) detect(c int, w *scratch) {
	ch := &s.channels[c]
	e, p := &ch.evidence, &ch.episode
	estimate, f := s.estimateOf(ch, w)
	if !e.alert {
		before, _ := s.history.weigh(&ch.model, f, s.row-1)
		e.residual = ch.activity.swing - ch.activity.change - before
	}
	residual := ch.activity.swing - estimate
	now := [aspects]reading{{ch.activity.swing, residual}, {ch.activity.change, residual - e.residual}}
	e.residual = residual

	// Plain clean deals with an impulse, which is no evidence, and nor is its way back. With no row in sight it may be a pop.
	isImpulse := (s.out[c] != s.in[c] || ch.stretch.kind == stage.Impulse) && !ch.stretch.detected()
	stirs := s.next == nil
	if !isImpulse {
		stirs = s.weighEvidence(ch, f, now)
	}
	if stirs && ch.stretch.kind != stage.Noise {
		s.lookCloser(c, f, now)
	}
	if p.open {
		ch.verdict = ch.followEpisode(f, now[fast], float64(s.in[c])-float64(s.out[c]))
	}
	if ch.verdict != stage.Good && ch.stretch.kind == stage.Good {
		ch.late = s.dateOnset(c, f)
	}
	e.alert = p.open || clearly*scalar.Greater(scalar.Greater(e.unusual[slow], e.unusual[fast]), 2*scalar.Greater(e.gross[slow], e.gross[fast])) > 1
}

// weighEvidence adds a row to the evidence, and reports whether it adds more than a calm residual.
func (s *Stage) weighEvidence(ch *channel, f *fit, now [aspects]reading) (stirs bool) {
	e := &ch.evidence
	for aspect, r := range now {
		power, calm, level := r.residual*r.residual, ch.calm(aspect, f), usualLevel
		// Most rows are calm even at the usual level, which spares asking the witnesses.
		if 2*power > calm {
			level = s.levelAround(ch, aspect)
		}
		e.unusual[aspect] += (scalar.Lesser(power/(calm*level.shared), clearly) - e.unusual[aspect]) * (1.0 / briefRows)
		e.gross[aspect] = addEvidence(e.gross[aspect], r.added()/ch.tolerance(aspect, f, level))
		stirs = stirs || r.added() > calm
	}
	return stirs
}

// calm returns the most power of a calm residual, at the usual level.
func (ch *channel) calm(aspect int, f *fit) float64 {
	return ch.strictness * calmPower * (ch.usual.missed[aspect] + ch.model.extra(f)*ch.usual.own[aspect])
}

// tolerance returns the most power that a residual may add for long.
func (ch *channel) tolerance(aspect int, f *fit, level arrayLevel) float64 {
	if aspect == slow && ch.model.witnessCount < jury && !ch.episode.open {
		return math.Inf(1)
	}
	own, gain := ch.usual.own[aspect], level.shared*level.loudest
	// A source that is new may reach this channel more strongly than any weight foresees.
	novel := (gain/clearly - 1) * own
	slight := grossShare * scalar.Greater(own, ch.usual.own[slow])
	return scalar.Greater(scalar.Greater(gain*ch.calm(aspect, f), ch.sag), ch.strictness*scalar.Greater(novel, slight))
}

// addEvidence moves a mean over lastingRows on by a row.
func addEvidence(mean, power float64) float64 {
	return scalar.Greater(mean+(scalar.Lesser(scalar.Greater(power, -1), rowEvidence)-mean)*(1.0/lastingRows), 0)
}

// lookCloser is for a row that is not calm. It opens an episode if the channel has popped, or if the
// evidence will be gross after the rows in sight.
func (s *Stage) lookCloser(c int, f *fit, now [aspects]reading) {
	ch := &s.channels[c]
	var room [1 + sightRows]reading
	readings, gross := s.readAhead(append(room[:0], now[slow]), c, f), ch.evidence.gross
	tolerances := [aspects]float64{ch.tolerance(slow, f, s.levelAround(ch, slow)), ch.tolerance(fast, f, s.levelAround(ch, fast))}
	for k := 1; k < len(readings); k++ {
		gross[slow] = addEvidence(gross[slow], readings[k].added()/tolerances[slow])
		gross[fast] = addEvidence(gross[fast], readings[k].since(readings[k-1]).added()/tolerances[fast])
	}
	if jump := s.judgeJump(ch, f, now[fast], readings); jump != stage.Good || ch.episode.pop == 0 && scalar.Greater(gross[slow], gross[fast]) > 1 {
		s.openEpisode(c, f, readings, jump)
	}
}

// judgeJump is the detector over single rows, whose tolerance is also the greatest change that recurs. Noise keeps passing it.
// A pop is clearly beyond it and the channel's swings, has no slope before it, leads away from the estimate, and stays.
func (s *Stage) judgeJump(ch *channel, f *fit, change reading, readings []reading) stage.Mark {
	u, level := &ch.usual, s.jumpAround(ch)
	own := max(ch.calm(fast, f), ch.strictness*max(u.jump, u.own[slow]))
	shared := ch.strictness * level * level * u.step
	sudden := math.Abs(ch.activity.change) > abrupt*math.Abs(ch.activity.earlier)
	// With no row in sight, one clear turn must do, unless it is an impulse's way back.
	turn := min(-change.swing*ch.activity.earlier, change.added(), clearly*readings[0].added())
	if noise := max(own, shared, ch.strictness*u.step); isErratic(readings, noise) || s.next == nil && !sudden && turn > clearly*noise {
		return stage.Noise
	}
	calm := ch.calm(fast, f) * s.levelAround(ch, fast).shared
	large := change.added() > max(clearly*max(own, calm), shared, ch.strictness*calmPower*ch.model.power())
	away := math.Abs(readings[0].residual) > 2*math.Abs(readings[0].since(change).residual)
	if large && sudden && away && stays(readings, change.residual) {
		return stage.Pop
	}
	return stage.Good
}

// isErratic reports whether a channel keeps turning back by more than a tolerance. An impulse or a spike turns twice at most.
func isErratic(readings []reading, tolerance float64) bool {
	turns := 0
	for k := 2; k < len(readings); k++ {
		rise, fall := readings[k-1].since(readings[k-2]), readings[k-1].since(readings[k])
		if min(rise.residual*fall.residual, rise.swing*fall.swing) > tolerance {
			turns++
		}
	}
	return turns > 2
}

// stays reports whether a jump neither goes on rising nor ends in the rows in sight, as a wave would. One row may stray.
func stays(readings []reading, jump float64) bool {
	strays := 0
	for k, r := range readings {
		// A neighbour's damage moves only the residual, and a shared wave only the swing.
		moved := r.since(readings[0])
		height, own := 1+moved.residual/jump, 1+moved.swing/jump
		if k <= abrupt && min(height, own) > 1+1.0/abrupt || max(height, own) < 1.0/abrupt {
			strays++
		}
	}
	return strays < 2
}

// dateOnset returns how many rows ago the damage that has just been found began. That is where the evidence since is
// greatest that the residual has not been clearly calm, as in a cumulative sum test.
func (s *Stage) dateOnset(c int, f *fit) (late int) {
	ch := &s.channels[c]
	calm := ch.calm(slow, f) * s.levelAround(ch, slow).shared
	sum, most := 0.0, 0.0
	for rows := 1; rows <= doubtRows && sum > most-briefRows; rows++ {
		r := s.readBack(c, f, rows)
		switch {
		case missing(r.swing) && rows <= briefRows:
			// Damage that resumes so soon has only crossed the estimate.
			return rows - 1
		case missing(r.swing):
			return late
		case missing(r.residual):
			continue
		}
		if sum += scalar.Lesser(clearly*r.residual*r.residual/calm, clearly) - 1; sum > most {
			most, late = sum, rows
		}
	}
	return late
}
