package filters

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Formula describes a filter. It has a part for each candidate's state.
func (s *Stage) Formula(filter int, states []backend.State) formula.Filter {
	o, f := s.Filters[filter], formula.Filter{Target: s.Filters[filter].Target}
	for k := range states {
		f.Parts = append(f.Parts, s.formulaPart(o.First+k, &states[k]))
	}
	switch first := &states[0].Arbiter; {
	case o.Kind == arbiter.Selecting && first.Choice.Age > 0:
		// The target's mean has the share that the candidates leave.
		mean := first.Choice.Nothing.Level
		f.Offset = mean
		for k := range states {
			f.Parts[k].Share = states[k].Arbiter.Standing.Share
			f.Offset -= f.Parts[k].Share * mean
		}
		return f
	case o.Kind == arbiter.FallingBack:
		state := &first.Fallback
		f.Fallback = &formula.Fallback{
			Distance: arbiter.ApartSizes * state.Size, WhenClose: state.Close > arbiter.LeastLead, WhenApart: state.Apart > arbiter.LeastLead,
		}
	}
	f.Parts[0].Share = 1
	return f
}

// formulaPart folds the step's constant factors into a model's weights.
func (s *Stage) formulaPart(model int, st *backend.State) formula.Part {
	f, shape := &s.Spec.Filters[model], s.Spec.ShapeOf(model)
	n := len(shape.Taps)
	p := formula.Part{
		Units: formula.Units(st.Sources[backend.Target].Calibration), Limit: shape.Limit,
		Linear: make([]float64, n), Cosines: []formula.Cosine{}, Kernels: []formula.Kernel{},
	}
	for _, tap := range shape.Taps {
		lag := tap.Lag
		if tap.Source == backend.Target {
			lag += s.Delay
		}
		channel := f.Channel(tap.Source) % s.Channels
		p.Taps = append(p.Taps, formula.Tap{Channel: channel, Lag: lag, Units: formula.Units(st.Sources[tap.Source].Calibration)})
	}

	weights := st.W
	if shape.Centred {
		weights, p.Bias = st.Smooth, st.TargetMean-floats.Dot(st.Smooth, st.Mean)
	}
	features := &s.Spec.Maps[f.Map]
	for i, phase := range features.Phase {
		weight := weights[i] * math.Sqrt(2/float64(shape.Cosines))
		p.Cosines = append(p.Cosines, formula.Cosine{Weight: weight, Frequency: features.Freq[i*n:][:n], Phase: phase})
	}
	if shape.Linear {
		floats.ScaleTo(p.Linear, 1/math.Sqrt(float64(n)), weights[shape.Cosines:][:n])
		p.Bias += weights[shape.Cosines+n]
	}
	if shape.Change {
		p.Linear[0]++
	}
	for i, weight := range st.Dictionary.Coefficients {
		p.Kernels = append(p.Kernels, formula.Kernel{Weight: weight, At: slices.Clone(st.Dictionary.Centres[i*n:][:n]), Width: f.Bandwidth})
	}
	return p
}
