package summary

import (
	"math"
	"slices"
)

// ordinary is all that the ordinary samples of a window touch. It has an array for each of the sums, with
// an element for each channel, so that a vector can take several channels.
type ordinary struct {
	limit                            []float64 // a baseline error beyond it may be an impulse
	before, beforeSquared, beforeAbs []float64
	after, afterSquared              []float64
}

func newOrdinary(channels int) ordinary {
	// Arrays a whole number of pages apart would compete for the same sets of the cache.
	const stagger = 40
	arrays := make([]float64, 5*(channels+stagger))
	array := func(i int) []float64 { return arrays[i*(channels+stagger):][:channels] }
	return ordinary{
		limit:  slices.Repeat([]float64{math.SmallestNonzeroFloat32}, channels),
		before: array(0), beforeSquared: array(1), beforeAbs: array(2), after: array(3), afterSquared: array(4),
	}
}

func (o *ordinary) add(c int, before, after float64) {
	// The conversions forbid a fused multiply-add, which addVectors does not use.
	o.before[c] += before
	o.beforeSquared[c] += float64(before * before)
	o.beforeAbs[c] += math.Abs(before)
	o.after[c] += after
	o.afterSquared[c] += float64(after * after)
}

func (o *ordinary) sums(c int) sums {
	return sums{o.before[c], o.beforeSquared[c], o.beforeAbs[c], o.after[c], o.afterSquared[c]}
}

func (o *ordinary) reset(c int) {
	o.before[c], o.beforeSquared[c], o.beforeAbs[c], o.after[c], o.afterSquared[c] = 0, 0, 0, 0, 0
}

// addRow scores one row from channel c on, with errors in − base and out − aim. It stops at
// the first sample that is missing or beyond the limit, and returns its channel.
func (o *ordinary) addRow(in, base, out, aim []float32, c int) int {
	n := len(in)
	in, base, out, aim = in[:n], base[:n], out[:n], aim[:n]
	if hasVectors && n-c >= vectorChannels {
		c = addVectors(o, in, base, out, aim, c)
	}
	return o.addScalars(in, base, out, aim, c)
}

// addScalars is addRow in plain Go.
func (o *ordinary) addScalars(in, base, out, aim []float32, c int) int {
	for ; c < len(in); c++ {
		// A float32 difference is exact where it matters, between close values. One that overflows
		// is left to the caller.
		before, after := float64(in[c]-base[c]), float64(out[c]-aim[c])
		// 0·after is NaN unless after is finite, so one comparison makes all three checks.
		if !(math.Abs(before)+0*after < o.limit[c]) {
			break
		}
		o.add(c, before, after)
	}
	return c
}
