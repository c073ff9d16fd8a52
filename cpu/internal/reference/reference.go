// Package reference is the step in plain float64. It reads like the equations in docs/algorithms.md, and
// defines what every other backend computes.
package reference

import "github.com/rffbank/rffbank/internal/engine/backend"

// Section steps the filters of one shape, each on its own and one sample at a time.
type Section struct {
	spec    *backend.Spec
	columns []int
	filters []*filter
}

// New returns new filters.
func New(spec *backend.Spec, section backend.Section) *Section {
	s := &Section{spec: spec, columns: section.Filters}
	for _, i := range section.Filters {
		f := spec.Filters[i]
		s.filters = append(s.filters, newFilter(section.Shape, f, spec.Maps[f.Map]))
	}
	return s
}

// Bytes is about the memory that New takes, once any dictionaries are full.
func Bytes(section backend.Section) float64 {
	s := section.Shape
	past := 2 * (s.History().Length + 8*s.Sources())
	dictionary := s.Centres * (s.Centres*5/4 + len(s.Taps) + 6)
	return 8 * float64(s.Triangle()+5*s.Features()+past+dictionary+100) * float64(len(section.Filters))
}

// Work is that of one filter, which is a group.
func (s *Section) Work() int { return s.filters[0].shape.Work() }

// Groups returns the number of filters, since each is a group of its own.
func (s *Section) Groups() int { return len(s.filters) }

// Filters lists the one filter of a group.
func (s *Section) Filters(group int) []int { return s.columns[group : group+1] }

// Step runs one filter over a block.
func (s *Section) Step(_, index int, b *backend.Block) {
	f, column, width := s.filters[index], s.columns[index], len(s.spec.Filters)
	if !b.MovesPast() {
		f.saved.CopyFrom(&f.Past)
		defer f.Past.CopyFrom(&f.saved)
	}
	changes := f.apply(b.ChangesOf(column), 0)
	for t := range b.Length(column) {
		r := f.step(b.In[t*s.spec.Channels:][:s.spec.Channels], b.Mode)
		b.Out[t*width+column] = r.out
		if b.Scores != nil {
			b.Scores[t*width+column] = r.score
		}
		if b.Deviations != nil {
			b.Deviations[t*width+column] = r.deviation
		}
		changes = f.apply(changes, t+1)
	}
	b.MarkIdle(column, width)
}

// apply makes the changes that come before a row, and returns the later ones.
func (f *filter) apply(changes []backend.Change, row int) []backend.Change {
	for len(changes) > 0 && changes[0].Row == row {
		c := changes[0]
		if f.shape.Centred && c.Kind == backend.Rescale {
			f.Convert(c, &f.shape, &f.wiring.Params)
		}
		f.Apply(c, f.shape.Limit)
		if c.Kind != backend.Rescale {
			f.Clear()
		}
		if c.Kind == backend.Restart {
			f.Resets = 0
		}
		changes = changes[1:]
	}
	return changes
}

// Export copies a filter's state.
func (s *Section) Export(index int, st *backend.State) { st.CopyFrom(&s.filters[index].State) }

// Import replaces a filter's state.
func (s *Section) Import(index int, st *backend.State) {
	f := s.filters[index]
	f.CopyFrom(st)
	for k := range f.Matrix {
		f.Matrix[k] *= f.Decay
	}
	f.Decay = 1
}
