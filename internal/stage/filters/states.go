package filters

import "github.com/rffbank/rffbank/internal/engine/backend"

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
	const overhead = 64
	b.values += len(st.Matrix) + 6*len(st.W) + len(st.Forecasts) + shape.Centres*shape.Centres + overhead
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

// Each visits copies of the states of the listed filters, one for each candidate, without their matrices.
func (s *Stage) Each(filters []int, visit func(filter int, states []backend.State)) error {
	return s.inBatches(filters, false, func(next *batch, filters []int) error { return s.visitBatch(next, filters, visit) })
}

// EachWhole is Each with the matrices.
func (s *Stage) EachWhole(filters []int, visit func(filter int, states []backend.State)) error {
	return s.inBatches(filters, true, func(next *batch, filters []int) error { return s.visitBatch(next, filters, visit) })
}

// All lists every filter.
func (s *Stage) All() []int { return backend.Consecutive(0, len(s.Filters)) }

// change lets a function rewrite the states of the listed filters.
func (s *Stage) change(filters []int, change func(filter int, states []backend.State)) error {
	return s.inBatches(filters, true, func(next *batch, filters []int) error {
		if err := s.visitBatch(next, filters, change); err != nil {
			return err
		}
		return s.backend.Import(next.filters, next.states)
	})
}

// visitBatch fills a batch from the backend, and visits the states of each of its filters.
func (s *Stage) visitBatch(next *batch, filters []int, visit func(filter int, states []backend.State)) error {
	if err := s.backend.Export(next.filters, next.states); err != nil {
		return err
	}
	states := next.states
	for _, i := range filters {
		visit(i, states[:s.Filters[i].Count])
		states = states[s.Filters[i].Count:]
	}
	return nil
}

// inBatches gives use batches that hold the candidates of some of the listed filters, until it has had all.
func (s *Stage) inBatches(filters []int, matrices bool, use func(next *batch, filters []int) error) error {
	next, from := newBatch(&s.Spec, matrices), 0
	for at, i := range filters {
		for k := range s.Filters[i].Count {
			next.add(s.Filters[i].First + k)
		}
		if len(next.filters) == 0 || !next.full() && at < len(filters)-1 {
			continue
		}
		if err := use(next, filters[from:at+1]); err != nil {
			return err
		}
		next.empty()
		from = at + 1
	}
	return nil
}
