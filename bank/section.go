package bank

import (
	"slices"

	"github.com/rffbank/rffbank/internal/backend"
)

// section is the filters of one shape, and the backend that steps them.
type section struct {
	backend.Backend
	spec backend.Spec
	// keys says how each of spec.Maps is made.
	keys []mapKey
	// columns are the filters' places in the bank.
	columns []int
	// out and scores hold the backend's results when the bank has other sections too.
	out, scores []float32
}

// place is where a filter is.
type place struct {
	*section
	index int
}

// divide sorts the filters into sections, which have no feature maps or backends yet.
func (p *plan) divide() ([]*section, []place) {
	var sections []*section
	byShape, maps, places := map[backend.Shape]*section{}, map[mapKey]int{}, make([]place, len(p.wires))
	for i, w := range p.wires {
		r := p.recipes[w.Recipe]
		s := byShape[r.shape]
		if s == nil {
			s = &section{spec: backend.Spec{Shape: r.shape, Channels: p.config.width()}}
			byShape[r.shape], sections = s, append(sections, s)
		}
		key := r.mapKey()
		if _, ok := maps[key]; !ok {
			maps[key], s.keys = len(s.keys), append(s.keys, key)
		}
		places[i], s.columns = place{s, len(s.columns)}, append(s.columns, i)
		s.spec.Filters = append(s.spec.Filters, backend.Filter{Target: p.target(i), Inputs: w.Inputs, Map: maps[key], Params: r.params()})
	}
	return sections, places
}

// step writes this section's columns of a block that is as wide as the bank.
func (s *section) step(b backend.Block) error {
	if len(b.Out) == b.Rows*len(s.columns) {
		return s.Step(b)
	}
	own := b
	s.out = resize(s.out, b.Rows*len(s.columns))
	own.Out = s.out
	if b.Scores != nil {
		s.scores = resize(s.scores, len(s.out))
		own.Scores = s.scores
	}
	if err := s.Step(own); err != nil {
		return err
	}
	s.scatter(b.Out, own.Out, b.Rows)
	if b.Scores != nil {
		s.scatter(b.Scores, own.Scores, b.Rows)
	}
	return nil
}

func (s *section) scatter(wide, own []float32, rows int) {
	for t := range rows {
		to, from := wide[t*(len(wide)/rows):], own[t*len(s.columns):]
		for k, column := range s.columns {
			to[column] = from[k]
		}
	}
}

// newBatch returns room for as many states as are worth moving at once.
func (s *section) newBatch(matrices bool) []backend.State {
	const valuesInBatch = 1 << 20
	each := 3*s.spec.Features() + s.spec.Lines()*s.spec.Depth() + s.spec.Centres*s.spec.Centres
	if matrices {
		each += s.spec.Triangle()
	}
	return s.spec.NewStates(min(len(s.columns), valuesInBatch/each+1, 4096), matrices)
}

// batches calls visit with the same room for states until it has covered every filter.
func (s *section) batches(matrices bool, visit func(first int, states []backend.State) error) error {
	states := s.newBatch(matrices)
	for first := 0; first < len(s.columns); first += len(states) {
		if err := visit(first, states[:min(len(states), len(s.columns)-first)]); err != nil {
			return err
		}
	}
	return nil
}

func resize(v []float32, n int) []float32 { return slices.Grow(v[:0], n)[:n] }
