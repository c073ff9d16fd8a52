package digits

import "math"

// A rounding is large beyond a tenth of a change. The filters take anything under leastNormal for zero.
const large, leastNormal = 0.1, 0x1p-126

// Watch follows a channel's changes in windows of enoughChanges. Their usual size in a window is the geometric mean,
// which a jump hardly moves.
type Watch struct {
	last, lastChange float64
	seen             bool
	// first is the usual size in the first window, and largest the greatest in any.
	first, largest float64
	window
}

type window struct {
	// turns counts the changes that reverse the one before, and exponents sums the binary exponents of all.
	changes, turns, exponents int
	// blurs counts the roundings that are large beside their change and the first ones, and losses those that are so beside the largest too.
	blurs, losses int
}

// Add takes a sample and what float32 rounds off it, and reports whether the channel's digits are being lost.
// A smooth signal that only comes to rest loses nothing, since its changes were once far larger than the rounding.
func (w *Watch) Add(v, rounding float64) (lost bool) {
	// A change of a few of float64's own last bits is none.
	const ownRounding = 0x1p-50
	if w.changes == enoughChanges {
		w.largest = max(w.largest, math.Ldexp(1, w.exponents/enoughChanges))
		if w.first == 0 {
			w.first = w.largest
		}
		w.window = window{}
	}
	change, seen := v-w.last, w.seen
	w.last, w.seen = v, true
	size := math.Abs(change)
	if !seen || size <= ownRounding*math.Abs(v) || math.Abs(v) < leastNormal {
		return false
	}
	if change*w.lastChange < 0 {
		w.turns++
	}
	w.changes, w.exponents, w.lastChange = w.changes+1, w.exponents+math.Ilogb(size), change
	if rounding > large*max(size, w.first) {
		w.blurs++
	}
	if rounding > large*max(size, w.largest) {
		w.losses++
	}
	return 2*w.losses >= enoughChanges || 2*w.blurs >= enoughChanges && 4*w.turns >= enoughChanges
}

// Turns reports whether the latest changes go both ways, as those of a count do not.
func (w *Watch) Turns() bool { return w.turns > 0 }

// Safe returns the size up to which a sample needs no watching.
func (w *Watch) Safe() float32 { return float32(min(farSteps*w.first, math.MaxFloat32)) }

// Blur counts a channel's changes, and those that float32 cannot carry, as far from zero or beyond its range.
// It does not sum them, so that impulses hide nothing.
type Blur struct {
	last           float64
	changes, blurs int32
}

// Add takes the next sample.
func (b *Blur) Add(v float64) {
	rounding := math.Abs(float64(float32(v)) - v)
	if math.Abs(v) < leastNormal {
		rounding = math.Abs(v)
	}
	if v-v != 0 || v == b.last && !math.IsInf(rounding, 0) {
		return
	}
	if b.changes++; rounding > large*math.Abs(v-b.last) {
		b.blurs++
	}
	b.last = v
}

// IsBlurred reports whether most changes are lost.
func (b *Blur) IsBlurred() bool {
	const leastBlurs = 10
	return b.blurs >= leastBlurs && 2*b.blurs > b.changes
}
