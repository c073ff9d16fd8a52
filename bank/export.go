package bank

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Export writes the trained models of a Predict or Classify bank as JSON: their taps, units, features and weights.
// docs/export.md gives the formula that makes a frozen bank's predictions from them.
func (b *Bank) Export(w io.Writer) error {
	var file formula.File
	err := b.use(func() error {
		c := &b.config
		if c.Job != Predict && c.Job != Classify {
			return fmt.Errorf("the output of the %s job is no formula of its inputs; only a model that predicts can be exported", c.Job)
		}
		file.Header = formula.Header{Format: formula.Format, Version: formula.Version, Names: slices.Clone(c.Names), Delay: c.Delay}
		return b.eachOutput(func(i int, states []backend.State) {
			f := b.formula(i, states)
			f.Parts = slices.DeleteFunc(f.Parts, func(p formula.Part) bool { return p.Share == 0 })
			file.Filters = append(file.Filters, f)
		})
	})
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(file)
}

// formula describes one of the bank's filters. It has a part for each state.
func (b *Bank) formula(filter int, states []backend.State) formula.Filter {
	o, f := b.outputs[filter], formula.Filter{Target: b.wires[filter].Target}
	for k := range states {
		f.Parts = append(f.Parts, b.formulaPart(o.First+k, &states[k]))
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
		s := &first.Fallback
		f.Fallback = &formula.Fallback{
			Distance: arbiter.ApartSizes * s.Size, WhenClose: s.Close > arbiter.LeastLead, WhenApart: s.Apart > arbiter.LeastLead,
		}
	}
	f.Parts[0].Share = 1
	return f
}

// formulaPart folds the step's constant factors into a model's weights.
func (b *Bank) formulaPart(model int, st *backend.State) formula.Part {
	f, shape := &b.spec.Filters[model], b.spec.ShapeOf(model)
	n := len(shape.Taps)
	p := formula.Part{
		Units: formula.Units(st.Sources[backend.Target].Calibration), Limit: shape.Limit,
		Linear: make([]float64, n), Cosines: []formula.Cosine{}, Kernels: []formula.Kernel{},
	}
	for _, tap := range shape.Taps {
		lag := tap.Lag
		if tap.Source == backend.Target {
			lag += b.config.Delay
		}
		channel := f.Channel(tap.Source) % b.config.Channels
		p.Taps = append(p.Taps, formula.Tap{Channel: channel, Lag: lag, Units: formula.Units(st.Sources[tap.Source].Calibration)})
	}

	weights := st.W
	if shape.Centred {
		weights, p.Bias = st.Smooth, st.TargetMean-floats.Dot(st.Smooth, st.Mean)
	}
	features := &b.spec.Maps[f.Map]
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
