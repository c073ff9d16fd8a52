// Package digits finds the channels whose changes float32 would round away: at their start, where an offset can keep
// them, and as they go on.
package digits

import (
	"math"
	"slices"
)

const (
	// farSteps is the level, in a channel's usual changes, beyond which float32 keeps under 7 bits of each.
	farSteps = 1 << 16
	// largeWhole is where whole numbers are near to passing 2^24, the last that float32 holds each of.
	largeWhole = 1 << 22
	// enoughChanges show a channel's level and its usual change.
	enoughChanges = 32
)

// Level follows the first changes of a channel.
type Level struct {
	last float64
	seen bool
	// values has the value after each change, and changes its size.
	values, changes []float64
	// rounded is set once a value is not a float32.
	rounded bool
}

// IsEnough reports whether more samples would add nothing.
func (l *Level) IsEnough() bool { return len(l.values) == enoughChanges }

// Add takes the next sample, and reports whether that is enough.
func (l *Level) Add(v float64) bool {
	if v-v != 0 {
		return false
	}
	if l.seen && v != l.last {
		l.values, l.changes = append(l.values, v), append(l.changes, math.Abs(v-l.last))
	}
	l.last, l.seen, l.rounded = v, true, l.rounded || float64(float32(v)) != v
	return l.IsEnough()
}

// Conclude returns the offset that keeps the channel's digits, or 0 if it needs none, and whether it counts rows far from zero.
func (l *Level) Conclude() (offset float64, counter bool) {
	const leastChanges = 4
	n := len(l.values)
	if n < leastChanges {
		return 0, false
	}
	increments := 0
	for i := 1; i < n; i++ {
		if l.values[i] == l.values[i-1]+1 {
			increments++
		}
	}
	slices.Sort(l.values)
	slices.Sort(l.changes)
	middle, size := l.values[n/2], math.Abs(l.values[n/2])
	if (l.rounded || size >= largeWhole) && size > farSteps*l.changes[n/2] && size < math.MaxFloat32 {
		offset = middle
	}
	return offset, size >= largeWhole && middle == math.Trunc(middle) && 8*increments >= 7*(n-1)
}
