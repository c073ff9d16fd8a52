// Package reference is the plain float64 backend. It reads like the equations in docs/algorithms.md, and
// defines what every other backend computes.
package reference

import (
	"github.com/rffbank/rffbank/cpu/internal/crew"
	"github.com/rffbank/rffbank/internal/backend"
)

// Backend steps each filter on its own, one sample at a time.
type Backend struct {
	channels int
	filters  []*filter
	crew     *crew.Crew
	block    backend.Block
}

// New returns a backend that shares its filters among the given number of threads.
func New(spec backend.Spec, threads int) *Backend {
	b := &Backend{channels: spec.Channels, filters: make([]*filter, len(spec.Filters))}
	for i, f := range spec.Filters {
		b.filters[i] = newFilter(spec.Shape, f, spec.Maps[f.Map])
	}
	b.crew = crew.New(min(threads, len(b.filters)), b.run)
	return b
}

// Step implements backend.Backend.
func (b *Backend) Step(block backend.Block) error {
	b.block = block
	b.crew.Run(len(b.filters))
	b.block = backend.Block{}
	return nil
}

func (b *Backend) run(_, i int) {
	for t := range b.block.Rows {
		out, score := b.filters[i].step(b.block.In[t*b.channels:][:b.channels], b.block.Frozen)
		b.block.Out[t*len(b.filters)+i] = out
		if b.block.Scores != nil {
			b.block.Scores[t*len(b.filters)+i] = score
		}
	}
}

// Export implements backend.Backend.
func (b *Backend) Export(first int, states []backend.State) error {
	for i := range states {
		states[i].CopyFrom(&b.filters[first+i].State)
	}
	return nil
}

// Import implements backend.Backend.
func (b *Backend) Import(first int, states []backend.State) error {
	for i := range states {
		f := b.filters[first+i]
		f.CopyFrom(&states[i])
		for k := range f.Matrix {
			f.Matrix[k] *= f.Decay
		}
		f.Decay = 1
	}
	return nil
}

// Close implements backend.Backend.
func (b *Backend) Close() error {
	b.crew.Close()
	return nil
}
