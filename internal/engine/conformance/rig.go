package conformance

import (
	"math"
	"math/rand/v2"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// eps is the largest relative error of one float32 rounding.
const eps = 1.0 / (1 << 24)

var missing = float32(math.NaN())

func reference(spec backend.Spec) (backend.Backend, error) { return cpu.New(spec, 1, cpu.Float64), nil }

// newSpec gives each filter channels of its own, inputs first. The filters take turns between two feature maps.
func newSpec(shape backend.Shape, filters int) backend.Spec {
	width := shape.Sources()
	spec := backend.Spec{Channels: filters * width, Shapes: []backend.Shape{shape}, Filters: make([]backend.Filter, filters)}
	for seed := range uint64(2) {
		spec.Maps = append(spec.Maps, backend.NewFeatureMap(shape, seed, math.Sqrt(float64(len(shape.Taps)))))
	}
	params := backend.Params{Forget: 1 - 1.0/1024, Gamma: 0.3125, Ridge: 1.0 / 65536, Rate: 0.125, Threshold: 6}
	params.Centring, params.Smoothing, params.Recovery = 0.25, 0.125, 1.0/256
	switch shape.Rule {
	case backend.Cauchy:
		if shape.Centred {
			params.Gamma = 0
		}
	case backend.Kalman:
		params.Gamma, params.Ridge, params.Rate = 1.0/64, 0.5, 1.0/1024
	case backend.Correntropy:
		params.Gamma = 1.25
	case backend.ControlRegress, backend.ControlClassify:
		params.Gamma = 30
	}
	for i := range spec.Filters {
		f := backend.Filter{Target: (i+1)*width - 1, Map: i % 2, Params: params}
		for k := range width - 1 {
			f.Inputs = append(f.Inputs, i*width+k)
		}
		spec.Filters[i] = f
	}
	return spec
}

// signals returns rows of noisy, learnable samples for a spec from newSpec.
func signals(spec backend.Spec, rows int, seed uint64) []float32 {
	rng := rand.New(rand.NewPCG(seed, 1))
	in := make([]float32, rows*spec.Channels)
	for _, f := range spec.Filters {
		var last, earlier float64
		for t := range rows {
			row, drive := in[t*spec.Channels:], 0.0
			for _, c := range f.Inputs {
				row[c] = float32(rng.NormFloat64())
				drive += float64(row[c]) / math.Sqrt(float64(len(f.Inputs)))
			}
			if len(f.Inputs) == 0 {
				drive = 1.4*last - 0.8*earlier
			}
			last, earlier = 1.5*math.Tanh(drive/1.3)+0.2*rng.NormFloat64(), last
			row[f.Target] = float32(last)
		}
	}
	return in
}

// damage puts gaps and impulses in some of the samples.
func damage(in []float32, seed uint64) []float32 {
	rng := rand.New(rand.NewPCG(seed, 7))
	for range len(in) / 40 {
		in[rng.IntN(len(in))] = missing
		in[rng.IntN(len(in))] += 30
	}
	return in
}

func everyFilter(spec backend.Spec) []int { return backend.Consecutive(0, len(spec.Filters)) }

// copies returns a state for each filter of a spec, taking turns among the given ones.
func copies(spec backend.Spec, of []backend.State) []backend.State {
	states := spec.NewStates(everyFilter(spec), true)
	for i := range states {
		states[i].CopyFrom(&of[i%len(of)])
	}
	return states
}

// trained returns the state of each filter after some samples, rounded so that every backend can hold it.
func trained(spec backend.Spec, rows int) ([]backend.State, error) {
	first := newSpec(spec.Shapes[0], 2)
	o, err := trial{spec: first, in: signals(first, rows, 1)}.run(reference)
	if err != nil {
		return nil, err
	}
	states := copies(spec, o.states)
	for i := range states {
		rewrite(&states[i], round)
	}
	return states, nil
}

func round(v float64) float64 { return float64(float32(v)) }

// rewrite passes every value that the step works with through change.
func rewrite(st *backend.State, change func(float64) float64) {
	arrays := [][]float64{st.Matrix, st.W, st.S, st.P, st.Forecasts, st.Mean, st.Rest, st.Smooth}
	for k := range st.Sources {
		s := &st.Sources[k]
		s.Centre, s.Scale, s.Variance = change(s.Centre), change(s.Scale), change(s.Variance)
		arrays = append(arrays, s.Line)
	}
	for _, values := range arrays {
		for i, v := range values {
			values[i] = change(v)
		}
	}
	st.Delta, st.Held = change(st.Delta), change(st.Held)
	if st.Mean != nil {
		st.TargetMean, st.Size, st.Best = change(st.TargetMean), change(st.Size), change(st.Best)
	}
}
