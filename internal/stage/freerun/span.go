package freerun

import (
	"math"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/stage/calibration"
)

// span is the range of some samples.
type span struct{ low, high float64 }

// noSpan is that of none.
var noSpan = span{math.Inf(1), math.Inf(-1)}

// watchedSpan is that of the samples which calibration knows of: a channel's centre and its probes.
func watchedSpan(watched calibration.Snapshot) span {
	s := span{watched.Centre, watched.Centre}
	for _, probe := range watched.Probes {
		s = s.with(float64(probe))
	}
	return s
}

// with passes over a sample that is missing.
func (s span) with(sample float64) span {
	if !isFinite(sample) {
		return s
	}
	return span{min(s.low, sample), max(s.high, sample)}
}

// widened is where a free run may go: as far again to each side.
func (s span) widened() span {
	width := s.high - s.low
	return span{max(s.low-width, -math.MaxFloat32), min(s.high+width, math.MaxFloat32)}
}

// units take the span to −1 … 1.
func (s span) units() formula.Units {
	return formula.Units{Centre: (s.low + s.high) / 2, Scale: (s.high - s.low) / 2}
}

// hold leaves a NaN, which is the output of an idle filter, as it is.
func (s span) hold(v float64) float64 { return min(max(v, s.low), s.high) }

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
