package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// trial is one use of a new backend.
type trial struct {
	spec backend.Spec
	// start is nil for new filters.
	start []backend.State
	in    []float32
	mode  backend.Mode
	// freeRun is Block.FreeRun.
	freeRun bool
	// lengths and changes count rows from the start of the input.
	lengths []int
	changes []backend.Change
	// blocks are the sizes that the input is cut into, over and over. Nil is one block.
	blocks []int
	// watch, unless it is nil, is given the states after each block, without their matrices.
	watch func([]backend.State)
}

type outcome struct {
	out, scores, deviations []float32
	states                  []backend.State
}

// unwritten is what the results hold before a step. No backend would write it, so it cannot pass for a result.
const unwritten = -7.7e37

func (t trial) rows() int { return len(t.in) / t.spec.Channels }

func (t trial) run(factory backend.Factory) (o outcome, err error) {
	b, err := factory(t.spec)
	if err != nil {
		return o, err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	if t.start != nil {
		if err := b.Import(everyFilter(t.spec), t.start); err != nil {
			return o, err
		}
	}
	width := t.spec.Width()
	o.out = slices.Repeat([]float32{unwritten}, t.rows()*width)
	o.scores, o.deviations = slices.Clone(o.out), slices.Clone(o.out)
	watched := t.spec.NewStates(everyFilter(t.spec), false)
	for from, i := 0, 0; i == 0 || from < t.rows(); i++ {
		to := t.rows()
		if t.blocks != nil {
			to = min(from+t.blocks[i%len(t.blocks)], to)
		}
		block := t.cut(from, to)
		block.Out, block.Scores, block.Deviations = o.out[from*width:to*width], o.scores[from*width:to*width], o.deviations[from*width:to*width]
		if err := b.Step(block); err != nil {
			return o, err
		}
		if t.watch != nil {
			if err := b.Export(everyFilter(t.spec), watched); err != nil {
				return o, err
			}
			t.watch(watched)
		}
		from = to
	}
	o.states = t.spec.NewStates(everyFilter(t.spec), true)
	return o, b.Export(everyFilter(t.spec), o.states)
}

// cut returns the block of the rows from … to−1. A change between two blocks goes with the first.
func (t trial) cut(from, to int) backend.Block {
	b := backend.Block{Rows: to - from, In: t.in[from*t.spec.Channels : to*t.spec.Channels], Mode: t.mode, FreeRun: t.freeRun}
	for _, n := range t.lengths {
		b.Lengths = append(b.Lengths, min(max(n, from), to)-from)
	}
	for _, c := range t.changes {
		if (c.Row > from || from == 0) && c.Row <= to {
			c.Row -= from
			b.Changes = append(b.Changes, c)
		}
	}
	return b
}

// then joins an outcome to the one of the rows after it.
func (o outcome) then(next outcome) outcome {
	return outcome{slices.Concat(o.out, next.out), slices.Concat(o.scores, next.scores), slices.Concat(o.deviations, next.deviations), next.states}
}

// field is a named part of what a filter gave, whose values have a common size.
type field struct {
	name   string
	values []float64
}

// fields lists everything about filter i.
func (o outcome) fields(i int) []field {
	st, width := &o.states[i], len(o.states)
	r := make([]float64, len(st.Matrix))
	for k, v := range st.Matrix {
		r[k] = v * st.Decay
	}
	fields := slices.Concat(
		results("output", column(o.out, width, i)), results("deviation", column(o.deviations, width, i)),
		[]field{
			{"score", column(o.scores, width, i)}, {"R", r}, {"w", st.W}, {"s", st.S}, {"p", st.P}, {"δ", []float64{st.Delta}},
			{"forecasts", st.Forecasts}, {"held value", []float64{st.Held}}, {"resets", []float64{float64(st.Resets)}},
		})
	fields = append(fields, field{"mean", st.Mean}, field{"rest", st.Rest}, field{"smoothed weights", st.Smooth})
	for k, name := range []string{"target's mean", "size", "best size", "age"} {
		fields = append(fields, field{name, []float64{*st.Scalars()[k]}})
	}
	var lines []float64
	for _, s := range st.Sources {
		lines = append(lines, s.Line...)
		fields = append(fields, field{"centre", []float64{s.Centre}}, field{"scale", []float64{s.Scale}},
			field{"gauge variance", []float64{s.Variance}}, field{"gauge run", []float64{float64(s.Run)}})
	}
	return append(fields, field{"delay lines", lines})
}

// results splits values that may rightly be NaN into where they are, and the rest.
func results(name string, values []float64) []field {
	isNaN := make([]float64, len(values))
	for t, v := range values {
		if math.IsNaN(v) {
			values[t], isNaN[t] = 0, 1
		}
	}
	return []field{{"whether NaN: " + name, isNaN}, {name, values}}
}

func column(block []float32, width, c int) []float64 {
	values := make([]float64, len(block)/width)
	for t := range values {
		values[t] = float64(block[t*width+c])
	}
	return values
}

func allIdentical(got, want outcome) error {
	for i := range want.states {
		if err := identical(got, i, want, i); err != nil {
			return fmt.Errorf("filter %d: %w", i, err)
		}
	}
	return nil
}

// identical compares filter i of got with filter j of want. A NaN in a state equals nothing.
func identical(got outcome, i int, want outcome, j int) error {
	wanted := want.fields(j)
	for k, f := range got.fields(i) {
		for at, v := range f.values {
			if w := wanted[k].values[at]; v != w || math.Signbit(v) != math.Signbit(w) {
				return fmt.Errorf("%s[%d] is %.17g, want exactly %.17g", f.name, at, v, w)
			}
		}
	}
	return nil
}
