package conformance

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/backend"
)

// eps is the largest relative error of one float32 rounding.
const eps = 1.0 / (1 << 24)

var missing = float32(math.NaN())

func reference(spec backend.Spec) (backend.Backend, error) { return cpu.NewReference(spec, 1), nil }

// newSpec gives each filter channels of its own, inputs first. The filters take turns between two feature maps.
func newSpec(shape backend.Shape, filters int) backend.Spec {
	width := shape.Sources + 1
	spec := backend.Spec{Shape: shape, Channels: filters * width, Filters: make([]backend.Filter, filters)}
	for seed := range uint64(2) {
		spec.Maps = append(spec.Maps, backend.NewFeatureMap(shape, seed, math.Sqrt(float64(shape.Inputs()))))
	}
	params := backend.Params{Forget: 1 - 1.0/1024, Gamma: 0.3125, Ridge: 1.0 / 65536, Rate: 0.125, Threshold: 6}
	switch shape.Rule {
	case backend.Correntropy:
		params.Gamma = 1.25
	case backend.ControlRegress, backend.ControlClassify:
		params.Gamma = 30
	}
	for i := range spec.Filters {
		f := backend.Filter{Target: i*width + shape.Sources, Map: i % 2, Params: params}
		for k := range shape.Sources {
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
			if spec.Sources == 0 {
				drive = 1.4*last - 0.8*earlier
			}
			last, earlier = 1.5*math.Tanh(drive/1.3)+0.2*rng.NormFloat64(), last
			row[f.Target] = float32(last)
		}
	}
	return in
}

// trial is one use of a new backend.
type trial struct {
	spec backend.Spec
	// start is nil for new filters.
	start  []backend.State
	in     []float32
	frozen bool
	// blocks are the sizes that the input is cut into, over and over. Nil is one block.
	blocks []int
}

type outcome struct {
	out, scores []float32
	states      []backend.State
}

func (t trial) run(factory backend.Factory) (o outcome, err error) {
	b, err := factory(t.spec)
	if err != nil {
		return o, err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	if t.start != nil {
		if err := b.Import(0, t.start); err != nil {
			return o, err
		}
	}
	channels, filters, rows := t.spec.Channels, len(t.spec.Filters), len(t.in)/t.spec.Channels
	o.out, o.scores = make([]float32, rows*filters), make([]float32, rows*filters)
	for i := range o.out {
		o.out[i], o.scores[i] = missing, missing
	}
	for at, i := 0, 0; at < rows; i++ {
		end := rows
		if t.blocks != nil {
			end = min(at+t.blocks[i%len(t.blocks)], rows)
		}
		err := b.Step(backend.Block{
			Rows: end - at, In: t.in[at*channels : end*channels], Frozen: t.frozen,
			Out: o.out[at*filters : end*filters], Scores: o.scores[at*filters : end*filters],
		})
		if err != nil {
			return o, err
		}
		at = end
	}
	o.states = t.spec.NewStates(filters, true)
	return o, b.Export(0, o.states)
}

// trained returns the state of each filter after some samples, rounded so that every backend can hold it.
func trained(spec backend.Spec, rows int) ([]backend.State, error) {
	first := newSpec(spec.Shape, 2)
	o, err := trial{spec: first, in: signals(first, rows, 1)}.run(reference)
	if err != nil {
		return nil, err
	}
	states := spec.NewStates(len(spec.Filters), true)
	for i := range states {
		states[i].CopyFrom(&o.states[i%2])
		rewrite(&states[i], round)
	}
	return states, nil
}

func round(v float64) float64 { return float64(float32(v)) }

// rewrite passes every value that the step works with through change.
func rewrite(st *backend.State, change func(float64) float64) {
	for _, values := range [][]float64{st.Matrix, st.W, st.S, st.P, st.Line} {
		for i, v := range values {
			values[i] = change(v)
		}
	}
	st.Delta, st.Held = change(st.Delta), change(st.Held)
	channel := func(c *backend.Channel) {
		c.Centre, c.Scale, c.Variance = change(c.Centre), change(c.Scale), change(c.Variance)
	}
	channel(&st.Target)
	for k := range st.Inputs {
		channel(&st.Inputs[k])
	}
}

// field is a named part of what a filter gave, whose values have a common size.
type field struct {
	name   string
	values []float64
}

// fields lists everything about filter i.
func (o outcome) fields(i int) []field {
	st := &o.states[i]
	r := make([]float64, len(st.Matrix))
	for k, v := range st.Matrix {
		r[k] = v * st.Decay
	}
	fields := []field{
		{"output", column(o.out, len(o.states), i)}, {"score", column(o.scores, len(o.states), i)},
		{"R", r}, {"w", st.W}, {"s", st.S}, {"p", st.P}, {"δ", []float64{st.Delta}},
		{"delay line", st.Line}, {"held value", []float64{st.Held}}, {"resets", []float64{float64(st.Resets)}},
	}
	for _, c := range append([]backend.Channel{st.Target}, st.Inputs...) {
		fields = append(fields, field{"centre", []float64{c.Centre}}, field{"scale", []float64{c.Scale}},
			field{"gauge variance", []float64{c.Variance}}, field{"gauge run", []float64{float64(c.Run)}})
	}
	return fields
}

func column(block []float32, width, c int) []float64 {
	values := make([]float64, len(block)/width)
	for t := range values {
		values[t] = float64(block[t*width+c])
	}
	return values
}
