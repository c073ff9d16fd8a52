package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage"
)

// abrupt is how many times the changes beside it a jump must be. A wave has slopes.
const abrupt = 3

// judgeJump is the detector over a single row, given the residual's change and the power of one that is calm.
//
// The tolerance is also the greatest change that recurs, and what the witnesses share. Noise keeps passing it.
// A pop is clearly beyond it and the channel's swings, is there at once, leads away from the estimate, and stays.
func (s *Stage) judgeJump(c int, jump, calm float64, f *fit) stage.Mark {
	ch := &s.channels[c]
	a, u, residual := &ch.activity, &ch.usual, ch.evidence.residual
	tolerance := max(calm, ch.strictness*max(u.jump, s.jumpAround(ch)*u.own[fast]))
	o := s.lookAhead(c, f)
	// With no row in sight, one clear turn must do.
	if o.isErratic(tolerance) || !s.waits && !a.atOnce() && min(-a.change*a.earlier, added(a.change, jump)) > clearly*tolerance {
		return stage.Noise
	}
	large := added(a.change, jump) > max(clearly*tolerance, ch.strictness*max(clearly*u.own[slow], clearly*ch.shift, ch.reach))
	away := residual*residual > clearly*(residual-jump)*(residual-jump)
	if large && a.atOnce() && away && o.stays(jump) {
		return stage.Pop
	}
	return stage.Good
}

// atOnce reports whether the last change came with no slope before it.
func (a *activity) atOnce() bool { return math.Abs(a.change) > abrupt*math.Abs(a.earlier) }

// noteReach remembers the steepest slope of a wave that a witness has clearly shared, such as a blink's.
func (s *Stage) noteReach(ch *channel) {
	if power := ch.activity.change * ch.activity.change; power > ch.reach && power > clearly*ch.usual.own[fast] {
		if !ch.activity.atOnce() && s.levelAround(ch, fast, false).loudest > clearly {
			ch.reach = power
		}
	}
}

// isErratic reports whether the channel keeps turning back by more than a tolerance. An impulse or a spike turns twice at most.
func (o *outlook) isErratic(tolerance float64) bool {
	turn := func(v []float64) float64 { return (v[1] - v[0]) * (v[1] - v[2]) }
	turns := 0
	for k := range hindsightRows - 1 {
		turns += int(bit(turn(o.residuals[k:]) > tolerance && turn(o.swings[k:]) > tolerance))
	}
	return turns > 2
}

// stays reports whether a jump neither goes on rising nor ends in the rows in sight, as a wave would. One row may stray.
func (o *outlook) stays(jump float64) bool {
	strays := 0
	for k := 1; k < len(o.residuals); k++ {
		// A neighbour's damage moves only the residual, and a shared wave only the swing.
		height, own := 1+(o.residuals[k]-o.residuals[0])/jump, 1+(o.swings[k]-o.swings[0])/jump
		strays += int(bit(k <= abrupt && min(height, own) > 1+1.0/abrupt || max(height, own) < 1.0/abrupt))
	}
	return strays < 2
}
