package clock

import (
	"errors"
	"math"
)

// checkOrder lets a few rows be sent again, and the clocks go back an hour. More than that is no longer one series in order.
func (l *Line) checkOrder(t Time) error {
	previous := l.previous
	l.previous = t
	if l.opening.isNone() {
		l.opening, l.latest = t, t
		return nil
	}
	ahead := l.elapsed(&l.latest, &t)
	if ahead == 0 && l.crowded {
		return ErrRepeats
	}
	if ahead > 0 || ahead == 0 && !l.Even {
		l.latest, l.arrears = t, max(l.arrears-1, 0)
		return nil
	}
	step := l.elapsed(&previous, &t)
	switch {
	case l.Kind != Number && !l.shuffled && l.Step < hour && math.Abs(step+hour-l.Step) <= l.Step/2+1:
		l.latest = t
		return nil
	case step < 0 && (l.shuffled || l.Even && ahead < -MostRepeats*l.Step || l.Kind != TimeOfDay && l.elapsed(&l.opening, &t) <= 0):
		return ErrRestart
	}
	l.arrears, l.Late = l.arrears+arrearsGain, true
	switch {
	case l.arrears <= arrearsGain*MostRepeats:
		return nil
	case ahead < 0:
		return ErrRestart
	}
	return ErrRepeats
}

// These are the faults of a series' times.
var (
	ErrRestart = errors.New("the times go back")
	ErrRepeats = errors.New("the times keep repeating")
)
