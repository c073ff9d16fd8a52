package summary

import (
	"math"
	"slices"
)

// addVariances scores a row of Cancel or Identify, whose error is out − aim.
func (s *Scorer) addVariances(in, out, aim []float32) {
	for c := 0; ; c++ {
		if c = addOrdinary(s.ordinary, in, s.inCentre, out, aim, c); c == len(s.ordinary) {
			return
		}
		s.addException(c, in[c], difference(in[c], s.inCentre[c]), difference(out[c], aim[c]))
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

func (s *Scorer) addPrediction(in, out []float32) {
	nan := float32(math.NaN())
	// The ring grows as rows come, so a horizon beyond the end of the data costs nothing.
	if s.rows < s.config.Horizon {
		s.past = append(s.past, pastRow{slices.Repeat([]float32{nan}, len(in)), make([]impulse, len(in))})
	}
	past := &s.past[s.oldest]
	if s.oldest++; s.oldest == s.config.Horizon {
		s.oldest = 0
	}
	s.found = s.found[:0]
	for c := 0; ; c++ {
		if c = addOrdinary(s.ordinary, in, past.in, out, in, c); c == len(in) {
			break
		}
		earlier, after := past.impulses[c], difference(out[c], in[c])
		now := impulse{value: in[c], lastGood: past.in[c]}
		if earlier.present {
			now.present, now.lastGood = s.addEcho(c, in[c], earlier, after), earlier.lastGood
		} else {
			now.present = s.addException(c, in[c], difference(in[c], past.in[c]), after)
		}
		if past.impulses[c] = now; now.present {
			s.found = append(s.found, c)
		}
	}
	copy(past.in, in)
	for _, c := range s.found {
		past.in[c] = nan
	}
}

// addException scores a sample that addOrdinary stopped at, and reports whether it is an impulse.
func (s *Scorer) addException(c int, in float32, before, after float64) bool {
	w, e := &s.ordinary[c], &s.exceptions[c]
	switch {
	case !Finite(before + after):
		s.addUnscored(c, in)
		return false
	case math.Abs(after) < w.limit:
		w.add(before, after)
		return false
	}
	e.setAside(before, after)
	e.impulses++
	return true
}

// addEcho sets aside a sample whose baseline is an earlier impulse, and reports whether it is one too.
func (s *Scorer) addEcho(c int, in float32, earlier impulse, after float64) bool {
	if !Finite(after) {
		s.addUnscored(c, in)
		return false
	}
	e := &s.exceptions[c]
	e.setAside(difference(in, earlier.value), after)
	if min(math.Abs(difference(in, earlier.lastGood)), math.Abs(after)) < s.ordinary[c].limit {
		return false
	}
	e.impulses++
	return true
}

func (s *Scorer) addUnscored(c int, in float32) {
	if s.isPadding(c) {
		return
	}
	s.exceptions[c].unscored++
	if !Finite(in) {
		s.exceptions[c].missing++
	}
}

func (s *Scorer) addRepairs(in, out []float32) {
	for c := 0; ; c++ {
		if c = firstChange(in, out, c); c == len(in) {
			return
		}
		switch e := &s.exceptions[c]; {
		case Finite(in[c]):
			e.replaced++
		case s.isPadding(c):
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
