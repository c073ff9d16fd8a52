package forecasts

import (
	"errors"
	"reflect"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
)

// replay takes some filters through their series on a backend of their own. Filter i reads column i.
type replay struct {
	backend.Backend
	filters []*filter
	block   backend.Block
	path    []float64
}

// replayFilters gives each filter's candidate its trials and its forecast.
func replayFilters(filters []*filter, start backend.Factory) (err error) {
	if len(filters) == 0 {
		return nil
	}
	r := &replay{filters: filters, block: backend.Block{Lengths: make([]int, len(filters))}}
	if r.Backend, err = start(specOf(filters)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()

	states, trials := make([]backend.State, len(filters)), 0
	for i, f := range filters {
		states[i], f.tried = f.state, make([]float64, len(f.of.leads))
		trials = max(trials, len(f.of.list))
	}
	if err := r.Import(backend.Consecutive(0, len(filters)), states); err != nil {
		return err
	}
	for left := trials; left > 0; left-- {
		if err := r.try(left); err != nil {
			return err
		}
	}
	if err := r.feed(func(f *filter) int { return len(f.input) }); err != nil {
		return err
	}
	return r.runFree(func(f *filter) int { return f.of.ahead }, func(f *filter, path []float64) {
		kept := slices.Clone(path)
		f.finish(kept, len(f.input))
		f.forecast = func(path []float64) { copy(path, kept) }
	})
}

func specOf(filters []*filter) backend.Spec {
	spec := backend.Spec{Channels: len(filters)}
	for i, f := range filters {
		spec.Filters = append(spec.Filters, backend.Filter{
			Shape: place(&spec.Shapes, f.shape), Map: place(&spec.Maps, f.features), Target: i, Params: f.params,
		})
	}
	return spec
}

// place returns the index of an item in a list, to which it is added if it is new.
func place[T any](list *[]T, item T) int {
	if at := slices.IndexFunc(*list, func(other T) bool { return reflect.DeepEqual(other, item) }); at >= 0 {
		return at
	}
	*list = append(*list, item)
	return len(*list) - 1
}

// try runs the trial of each filter that has so many left.
func (r *replay) try(left int) error {
	next := func(f *filter) (tr trial) {
		if k := len(f.of.list) - left; k >= 0 {
			tr = f.of.list[k]
		}
		return tr
	}
	if err := r.feed(func(f *filter) int { return next(f).origin }); err != nil {
		return err
	}
	return r.runFree(func(f *filter) int { return next(f).rows }, func(f *filter, path []float64) {
		tr := next(f)
		f.finish(path, tr.origin)
		for probe := tr.from; probe < tr.to; probe++ {
			f.tried[probe] = path[f.of.leads[probe]]
		}
	})
}

// feed gives each filter the rows that it has not had, up to some row.
func (r *replay) feed(until func(*filter) int) error {
	for i, f := range r.filters {
		r.block.Lengths[i] = max(until(f)-f.had, 0)
	}
	r.resize(backend.Learning)
	for i, f := range r.filters {
		for row, sample := range f.input[f.had:][:r.block.Lengths[i]] {
			r.block.In[row*len(r.filters)+i] = sample
		}
		f.had += r.block.Lengths[i]
	}
	return r.Step(r.block)
}

// runFree has each filter go on for some rows on its own output, and visits those. No filter moves.
func (r *replay) runFree(rows func(*filter) int, visit func(f *filter, path []float64)) error {
	for i, f := range r.filters {
		r.block.Lengths[i] = rows(f)
	}
	r.resize(backend.Ahead)
	if err := r.Step(r.block); err != nil {
		return err
	}
	for i, f := range r.filters {
		r.path = r.path[:0]
		for row := range r.block.Lengths[i] {
			r.path = append(r.path, float64(r.block.Out[row*len(r.filters)+i]))
		}
		visit(f, r.path)
	}
	return nil
}

// resize fits the block to its lengths.
func (r *replay) resize(mode backend.Mode) {
	b := &r.block
	b.Mode, b.Rows = mode, slices.Max(b.Lengths)
	size := b.Rows * len(r.filters)
	b.In, b.Out = room.Resized(b.In, size), room.Resized(b.Out, size)
}
