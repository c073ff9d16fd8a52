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
		f.Parts = append(f.Parts, s.Place(filter, Part(&s.Spec, o.First+k, &states[k])))
	}
	switch first := &states[0].Arbiter; {
	case o.Kind == arbiter.Selecting && first.Choice.Age > 0:
		// The target's mean has the share that the candidates leave.
		mean := first.Choice.Mean()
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

// Place takes a part whose taps name the sources of a filter, and returns one whose taps name channels.
func (s *Stage) Place(filter int, p formula.Part) formula.Part {
	f := &s.Spec.Filters[s.Filters[filter].First]
	p.Taps = slices.Clone(p.Taps)
	for j := range p.Taps {
		tap := &p.Taps[j]
		if tap.Channel == backend.Target {
			tap.Lag += s.Delay
		}
		tap.Channel = f.Channel(tap.Channel) % s.Channels
	}
	return p
}

// Part folds the step's constant factors into the weights of one of a spec's filters. Its taps name sources, not channels.
func Part(spec *backend.Spec, model int, st *backend.State) formula.Part {
	f, shape := &spec.Filters[model], spec.ShapeOf(model)
	n := len(shape.Taps)
	p := formula.Part{
		Units: formula.Units(st.Sources[backend.Target].Calibration), Limit: shape.Limit,
		Linear: make([]float64, n), Cosines: []formula.Cosine{}, Kernels: []formula.Kernel{},
	}
	for _, tap := range shape.Taps {
		p.Taps = append(p.Taps, formula.Tap{Channel: tap.Source, Lag: tap.Lag, Units: formula.Units(st.Sources[tap.Source].Calibration)})
	}

	weights := st.W
	if shape.Centred {
		weights, p.Bias = st.Smooth, st.TargetMean-floats.Dot(st.Smooth, st.Mean)
	}
	features := &spec.Maps[f.Map]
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
