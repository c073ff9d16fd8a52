package edf

import (
	"fmt"
	"math"
	"strconv"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// scale maps a signal's digital range linearly onto its physical one.
type scale struct {
	physicalMin, gain, digitalMin, digitalMax float64
}

// scale reports ok as false, with a gain of 1, for an empty range. Trigger channels often have one.
func (s *signal) scale(stored sample.Type) (_ scale, ok bool, err error) {
	var v [4]float64
	for i, field := range [4][2]string{
		{"physical minimum", s.physicalMin}, {"physical maximum", s.physicalMax},
		{"digital minimum", s.digitalMin}, {"digital maximum", s.digitalMax},
	} {
		if v[i], err = parseNumber(field[0]+" of "+decodeText(s.label), field[1]); err != nil {
			return scale{}, false, err
		}
	}
	if gain := (v[1] - v[0]) / (v[3] - v[2]); gain != 0 && math.Abs(gain) < 1e100 {
		return scale{physicalMin: v[0], gain: gain, digitalMin: v[2], digitalMax: v[3]}, true, nil
	}
	return identity(stored), false, nil
}

// identity is the scale of samples that stand for themselves.
func identity(stored sample.Type) scale {
	low, high := stored.Limits()
	return scale{physicalMin: low, gain: 1, digitalMin: low, digitalMax: high}
}

func (s scale) physical(digital float64) float64 {
	// The conversion forbids a fused multiply-add, so that every processor reads the same values.
	return float64((digital-s.digitalMin)*s.gain) + s.physicalMin
}

// extended returns the same mapping over all that a sample can hold.
func (s scale) extended(stored sample.Type) scale {
	low, high := stored.Limits()
	return scale{physicalMin: s.physical(low), gain: s.gain, digitalMin: low, digitalMax: high}
}

// bits returns the stored sample nearest to a physical value.
func (s scale) bits(v float64, stored sample.Type, loss *sample.Loss) uint64 {
	digital := func(v float64) float64 { return (v-s.physicalMin)/s.gain + s.digitalMin }
	low, high := stored.Limits()
	low, high = max(low, min(s.digitalMin, s.digitalMax)), min(high, max(s.digitalMin, s.digitalMax))
	return uint64(int64(sample.Quantise(digital(v), digital(0), low, high, loss)))
}

// bound returns the closest number to v on the given side of it (-1 or +1) that fits a field,
// or "" if there is none.
func bound(v, side float64) string {
	for digits := numberWidth; digits > 0; digits-- {
		step := math.Pow(10, math.Floor(math.Log10(math.Abs(v)))+1-float64(digits))
		rounded := 0.0
		if v != 0 {
			rounded = format.Tidy(side * math.Ceil(side*v/step) * step)
		}
		for _, style := range []byte{'f', 'E'} {
			if text := strconv.FormatFloat(rounded, style, -1, 64); len(text) <= numberWidth {
				return text
			}
		}
	}
	return ""
}

// valueRange is the least and the greatest of some values.
type valueRange struct{ low, high float64 }

func emptyRange() valueRange { return valueRange{low: math.Inf(1), high: math.Inf(-1)} }

// include leaves out a value that is not finite.
func (r *valueRange) include(v float64) {
	if !math.IsNaN(v) && !math.IsInf(v, 0) {
		r.low, r.high = min(r.low, v), max(r.high, v)
	}
}

// span gives a signal the whole digital range, and a physical range that encloses r.
func (s *signal) span(r valueRange, stored sample.Type) (scale, error) {
	low, high := stored.Limits()
	s.digitalMin, s.digitalMax = stored.Format(low), stored.Format(high)
	s.physicalMin, s.physicalMax = bound(r.low, -1), bound(r.high, +1)
	spanned, ok, _ := s.scale(stored)
	if !ok {
		return spanned, fmt.Errorf("the range of %s does not fit an EDF header; write .npy", decodeText(s.label))
	}
	return spanned, nil
}
