package summary

import (
	"math"
	"slices"
)

// addVariances scores a row of Cancel or Identify, whose error is out − aim.
func (t *tile) addVariances(in, out, aim []float32) {
	for c := 0; ; c++ {
		c = t.ordinary.addRow(in, t.inCentre, out, aim, c)
		if c == len(in) {
			return
		}
		t.addException(c, in[c], difference(in[c], t.inCentre[c]), difference(out[c], aim[c]))
	}
}

// A pastRow is the baseline of the row Horizon later. An impulse is NaN in it, which takes
// its echo off the ordinary path, and is kept in impulses instead.
type pastRow struct {
	in       []float32
	impulses []impulse
}

type impulse struct {
	present         bool
	value, lastGood float32
}

func (t *tile) addPrediction(in, out []float32) {
	nan := float32(math.NaN())
	// The ring grows as rows come, so a horizon beyond the end of the data costs nothing.
	if t.rows < t.config.Horizon {
		t.past = append(t.past, pastRow{slices.Repeat([]float32{nan}, len(t.channels)), make([]impulse, len(t.channels))})
	}
	past := &t.past[t.oldest]
	t.oldest++
	if t.oldest == t.config.Horizon {
		t.oldest = 0
	}
	t.found = t.found[:0]
	for c := 0; ; c++ {
		c = t.ordinary.addRow(in, past.in, out, in, c)
		if c == len(in) {
			break
		}
		earlier, after := past.impulses[c], difference(out[c], in[c])
		now := impulse{value: in[c], lastGood: past.in[c]}
		if earlier.present {
			now.present, now.lastGood = t.addEcho(c, in[c], earlier, after), earlier.lastGood
		} else {
			now.present = t.addException(c, in[c], difference(in[c], past.in[c]), after)
		}
		past.impulses[c] = now
		if now.present {
			t.found = append(t.found, c)
		}
	}
	copy(past.in, in)
	for _, c := range t.found {
		past.in[c] = nan
	}
}

// addException scores a sample that ordinary.addRow stopped at, and reports whether it is an impulse.
func (t *tile) addException(c int, in float32, before, after float64) bool {
	e := &t.exceptions[c]
	switch {
	case !Finite(before + after):
		t.addUnscored(c, in)
		return false
	case math.Abs(after) < t.ordinary.limit[c]:
		t.ordinary.add(c, before, after)
		return false
	}
	e.setAside(before, after)
	e.impulses++
	return true
}

// addEcho sets aside a sample whose baseline is an earlier impulse, and reports whether it is one too.
func (t *tile) addEcho(c int, in float32, earlier impulse, after float64) bool {
	if !Finite(after) {
		t.addUnscored(c, in)
		return false
	}
	e := &t.exceptions[c]
	e.setAside(difference(in, earlier.value), after)
	if min(math.Abs(difference(in, earlier.lastGood)), math.Abs(after)) < t.ordinary.limit[c] {
		return false
	}
	e.impulses++
	return true
}

func (t *tile) addUnscored(c int, in float32) {
	if t.isPadding(c) {
		return
	}
	t.exceptions[c].unscored++
	if !Finite(in) {
		t.exceptions[c].missing++
	}
}

func (t *tile) addRepairs(in, out []float32) {
	for c := 0; ; c++ {
		c = firstChange(in, out, c)
		if c == len(in) {
			return
		}
		switch e := &t.exceptions[c]; {
		case Finite(in[c]):
			e.replaced++
		case t.isPadding(c):
		case Finite(out[c]):
			e.missing++
			e.filled++
		default:
			e.missing++
		}
	}
}

// firstChange returns the first channel from c on whose sample is changed or missing.
func firstChange(in, out []float32, c int) int {
	out = out[:len(in)]
	// Unlike in[c] == out[c], this is false for two infinities.
	for uint(c) < uint(len(in)) && in[c]-out[c] == 0 {
		c++
	}
	return c
}

func difference(a, b float32) float64 { return float64(a) - float64(b) }
