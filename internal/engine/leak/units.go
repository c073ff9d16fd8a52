package leak

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// greatestRatio is the change of scale beyond which a model is mostly rounding errors, and is learned again.
const greatestRatio = 1e6

// conversion is what new units for some references do to a model.
type conversion struct {
	plan *Plan
	// Each linear feature z becomes factor·z + shift.
	factors, shifts []float64
	// lost marks the bases whose features are now other functions of the references.
	lost []bool
}

// needs reports whether new units are worth what the cosines have learned. They are not while the reference is stuck,
// as on a rail, nor when they are much like those that it has, as when it has come back.
func (r *Reference) needs(units backend.Calibration) bool {
	if r.Due.Scale == 0 || !r.Started {
		return true
	}
	latest := r.Line[len(r.Line)-RunRows:]
	return slices.Min(latest) < slices.Max(latest) && !units.IsLike(r.Due)
}

// unitsAreDue reports whether any reference is to have other units.
func (s *Shared) unitsAreDue() bool {
	for r := range s.References {
		if s.References[r].Due != s.References[r].Units {
			return true
		}
	}
	return false
}

// convert gives the references their due units, and returns what is left to do for each target.
func (s *Shared) convert(p *Plan) *conversion {
	c := &conversion{plan: p, lost: make([]bool, len(p.Bases))}
	for k, b := range p.Bases {
		for range b.Cosines() {
			c.factors, c.shifts = append(c.factors, 1), append(c.shifts, 0)
		}
		for _, tap := range b.Taps {
			r := &s.References[tap.Source-1]
			factor, shift := between(r.Units, r.Due)
			extreme := !(factor < greatestRatio && factor > 1/greatestRatio)
			if extreme || b.Cosines() > 0 && (factor != 1 || shift != 0) {
				c.lost[k], factor, shift = true, 1, 0
			}
			if mean := &s.Means[len(c.shifts)]; r.Units != r.Due {
				// The new centre is the best guess at the mean.
				*mean, shift = 0, shift/math.Sqrt(float64(len(b.Taps)))+factor*(*mean)
			}
			c.factors, c.shifts = append(c.factors, factor), append(c.shifts, shift)
		}
	}
	for k, span := range p.Spans {
		c.convertMatrix(s.Matrices[k], span, c.lost[p.Candidates[k].Basis])
	}
	for r := range s.References {
		s.References[r].Units = s.References[r].Due
	}
	s.Averaged = 0
	return c
}

// between returns what takes a sample from some units to others. One without units was 0 to every model.
func between(from, to backend.Calibration) (factor, shift float64) {
	if from.Scale == 0 || from == to {
		return 1, 0
	}
	return from.Scale * to.Gain(), (from.Centre - to.Centre) * to.Gain()
}

func (c *conversion) convertMatrix(triangle []float64, span Span, lost bool) {
	if lost {
		clear(triangle)
		return
	}
	factors := c.factors[span.Feature:][:span.Count]
	for i, factor := range factors {
		for j := range i + 1 {
			triangle[j] *= factor * factors[j]
		}
		triangle = triangle[i+1:]
	}
}

// convertTarget keeps what is subtracted as it was. If a reference has moved for good and the target has not followed,
// the bound has been holding that back. It now leaves the estimate altogether.
func (c *conversion) convertTarget(t *Target) {
	p := c.plan
	for k, span := range p.Spans {
		weights := t.WeightsOf(span)
		if c.lost[p.Candidates[k].Basis] {
			clear(weights)
			t.Standings[1+k].Size = 0
		}
		for i := range weights {
			weights[i] /= c.factors[span.Feature+i]
		}
	}
	t.Remix(p)
	for i, w := range t.Mix {
		t.Base -= w * c.shifts[i]
	}
	t.Base, t.Bound.Offset = t.Base-t.Bound.Offset, 0
}
