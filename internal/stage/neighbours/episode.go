package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage"
)

// episode is a time in which a channel is under suspicion. Its samples are damaged while the residual is not calm.
//
// It may turn out to have been a wave, which rises smoothly and is soon over, or a step, which rises steeply and keeps
// its height. Those can be signal, so they are remembered, and an episode that starts in the same shape is excused:
// its samples pass, unless it lasts longer than they did.
type episode struct {
	open, excused bool
	// rows counts those since it opened, and damaged those of them that were.
	rows, damaged int
	// pop is the residual just after a jump from which it has not yet come back, or 0.
	pop float64
	// offset is the residual's mean over briefRows. It has been near anchor for steady rows.
	offset, anchor float64
	steady         int
}

// openEpisode takes the readings of the row in hand and of those in sight, and the verdict on a jump in them.
func (s *Stage) openEpisode(c int, f *fit, readings []reading, jump stage.Mark) {
	ch := &s.channels[c]
	e, p := &ch.evidence, &ch.episode
	if !p.open {
		ch.wave = wave{}
		s.recall(ch.wave[:leadRows], c, f, 1)
		for k, r := range readings {
			ch.wave[leadRows+k] = r.residual
		}
		*p = episode{open: true, excused: ch.waves.recurs(ch.wave[:leadRows+len(readings)])}
	}
	switch p.pop = 0; jump {
	case stage.Pop:
		p.pop = e.residual
	case stage.Noise:
		e.unusual[fast], e.gross[fast] = clearly, max(e.gross[fast], 1)
	default:
		// The evidence may all be in the rows to come.
		e.unusual[slow], e.gross[slow] = max(e.unusual[slow], clearly/2), max(e.gross[slow], 1)
	}
}

// followEpisode returns the verdict on a row of an open episode, and closes one that is over.
// impulse is what plain clean has taken from the sample.
func (ch *channel) followEpisode(f *fit, change reading, impulse float64) stage.Mark {
	e, p, calm := &ch.evidence, &ch.episode, ch.calm(slow, f)
	if p.rows < stepRows {
		ch.wave[leadRows+p.rows] = e.residual
	}
	p.rows = min(p.rows+1, memoryRows)
	if p.pop != 0 && p.popIsOver(e.residual, change, calm) {
		p.pop, e.unusual[slow], e.gross[slow] = 0, 0, 0
	}
	if p.pop == 0 && max(e.unusual[slow], e.unusual[fast]) < 1 {
		p.steady = 0
		if clearly*max(e.gross[slow], e.gross[fast]) < 1 {
			ch.closeEpisode(p.damaged < lastingRows && !ch.wave.isSteep())
		}
		return stage.Good
	}

	p.damaged = min(p.damaged+1, memoryRows)
	p.excused = p.excused && p.damaged < lastingRows
	p.followOffset(e.residual-impulse, calm)
	isStep := p.rows == stepRows && p.steady > briefRows && p.offset*p.offset > calm && ch.wave.isStep()
	switch {
	case (isStep || p.steady >= blockRows) && e.unusual[fast] < 1:
		// An offset that lasts is a new level.
		ch.moveLevel(p.offset)
		ch.sag = p.offset * p.offset / (clearly * clearly)
		ch.closeEpisode(isStep)
		return stage.Good
	case p.pop != 0:
		return stage.Pop
	}
	return stage.Noise
}

// popIsOver reports whether the residual has come back, or has gone on rising. With no row in sight, only that shows a slope.
func (p *episode) popIsOver(residual float64, change reading, calm float64) bool {
	height, last := residual*math.Copysign(1, p.pop), math.Abs(residual-change.residual)
	// A neighbour's damage too may bring it back, in the row before that is known.
	back := height < max(math.Sqrt(calm)/clearly, last/abrupt) && change.added() > -calm
	return back || p.rows <= abrupt && residual/p.pop > 1+1.0/abrupt
}

func (p *episode) followOffset(residual, calm float64) {
	p.offset += (residual - p.offset) / briefRows
	p.steady = min(p.steady+1, blockRows)
	if (p.offset-p.anchor)*(p.offset-p.anchor) > calm {
		p.offset, p.anchor, p.steady = residual, residual, 0
	}
}

// closeEpisode is told whether the episode was a wave or a step.
func (ch *channel) closeEpisode(harmless bool) {
	if harmless {
		copy(ch.waves[1:], ch.waves[:])
		ch.waves[0] = ch.wave
		ch.acquitted = ch.episode.rows
	}
	ch.episode, ch.evidence = episode{}, evidence{}
}

// moveLevel changes the level, and all that is measured from it.
func (ch *channel) moveLevel(by float64) {
	ch.level += by
	ch.swing -= by
	ch.activity.swing -= by
	ch.evidence.residual -= by
}
