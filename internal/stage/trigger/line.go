package trigger

import "math"

// A trigger line rests at one code, and leaves it for others. A code is a whole number, which a float32 holds up to maxCode.
const maxCode = 1 << 24

func isCode(v float32) bool {
	return math.Abs(float64(v)) <= maxCode && float64(v) == math.Trunc(float64(v))
}

// The habits of a signal. Each is a leaky bucket, which gains so much on a row that shows the habit, loses 1
// on any other, and overflows beyond its capacity.
const (
	// Changing more often than every 8 rows, or 9 times running, as a noisy reading does.
	changeGain, changeCapacity = 7, 8 * 7
	// Being off rest for over a quarter of the time, or 1000 rows running, as a square wave or a level is.
	activeGain, activeCapacity = 3, 1000 * 3
)

// maxUnitSteps is how often a code may move by 1 before the line rests again. A quantised reading climbs so.
const maxUnitSteps = 2

// Line follows one channel for as long as it could be a trigger. Its zero value rests at 0, and has seen no sample.
type Line struct {
	rest, last       float32
	changing, active int32 // the buckets
	unitSteps        int32
	fired            bool
}

// Accepts takes the next sample, and reports whether a trigger could have given it. A missing one tells nothing.
func (l *Line) Accepts(v float32) bool {
	if v-v != 0 {
		return true
	}
	// Codes are negative only where the highest line of a signed word rests high.
	if !isCode(v) || v < 0 && l.rest >= 0 {
		return false
	}
	l.changing = fill(l.changing, v != l.last, changeGain)
	l.active = fill(l.active, v != l.rest, activeGain)
	switch {
	case v == l.rest:
		l.unitSteps = 0
	case l.last != l.rest && (v == l.last+1 || v == l.last-1):
		l.unitSteps++
	}
	l.last = v
	if l.changing > changeCapacity || l.active > activeCapacity || l.unitSteps > maxUnitSteps {
		return false
	}
	l.fired = l.fired || v != l.rest
	return true
}

// Fired reports whether the line has accepted a code.
func (l *Line) Fired() bool { return l.fired }

func fill(bucket int32, shown bool, gain int32) int32 {
	if shown {
		return bucket + gain
	}
	return max(bucket-1, 0)
}
