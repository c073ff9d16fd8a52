package bank

import "github.com/rffbank/rffbank/internal/backend"

// batch is a list of filters, with room for their states, that is worth moving to or from the backend at once.
type batch struct {
	spec     *backend.Spec
	matrices bool
	filters  []int
	states   []backend.State
	values   int
	// spare has states of each shape from earlier batches.
	spare map[int][]backend.State
}

func newBatch(spec *backend.Spec, matrices bool) *batch {
	return &batch{spec: spec, matrices: matrices, spare: map[int][]backend.State{}}
}

// add returns the room for a filter's state, which holds any values.
func (b *batch) add(filter int) *backend.State {
	shape, key := b.spec.ShapeOf(filter), b.spec.Filters[filter].Shape
	if spare := b.spare[key]; len(spare) > 0 {
		b.states = append(b.states, spare[len(spare)-1])
		b.spare[key] = spare[:len(spare)-1]
	} else {
		b.states = append(b.states, shape.NewState(b.matrices))
	}
	b.filters = append(b.filters, filter)
	st := &b.states[len(b.states)-1]
	const overhead = 32
	b.values += len(st.Matrix) + 3*len(st.W) + len(st.Forecasts) + shape.Centres*shape.Centres + overhead
	for k := range st.Sources {
		b.values += len(st.Sources[k].Line) + overhead
	}
	return st
}

func (b *batch) full() bool { return b.values >= 1<<20 }

func (b *batch) empty() {
	// States of shapes that have gone out of use must not pile up.
	clear(b.spare)
	for k, filter := range b.filters {
		key := b.spec.Filters[filter].Shape
		b.spare[key] = append(b.spare[key], b.states[k])
	}
	b.filters, b.states, b.values = b.filters[:0], b.states[:0], 0
}

// eachState visits a copy of every filter's state, in order.
func (b *Bank) eachState(matrices bool, visit func(filter int, st *backend.State)) error {
	next := newBatch(&b.spec, matrices)
	for i := range b.wires {
		next.add(i)
		if !next.full() && i < len(b.wires)-1 {
			continue
		}
		if err := b.backend.Export(next.filters, next.states); err != nil {
			return b.fail(err)
		}
		for k, filter := range next.filters {
			visit(filter, &next.states[k])
		}
		next.empty()
	}
	return nil
}
