package freerun

import (
	"context"
	"errors"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
)

const (
	// passes is how often a copy goes over the recording. In its first, it is still learning.
	passes = 2
	// Each pass starts with its first row, frozen, so many times. A slow system would learn more from a jump in its lags
	// than from all its other rows.
	leadInRows = 128
)

// copied is a copy of one of the backend's filters, which can learn while that stays as it is.
type copied struct {
	// system indexes the recording's, and candidate the backend's filters.
	system, candidate int
	state             *backend.State
}

func (s *Stage) newCopy(system, candidate int, original *backend.State) *copied {
	state := s.filters.Spec.ShapeOf(candidate).NewState(false)
	state.CopyFrom(original)
	return &copied{system, candidate, &state}
}

// lastingCopies returns those of a system's candidates that remember nearly as long as any. The others know only the last rows.
func (s *Stage) lastingCopies(k int, sys *system) (copies []*copied, err error) {
	const leastShare = 0.05
	own, f := &s.filters.Spec, s.filters.Filters[sys.filter]
	slowest := 1.0
	for _, candidate := range own.Filters[f.First:][:f.Count] {
		slowest = min(slowest, 1-candidate.Forget)
	}
	err = s.filters.Each([]int{sys.filter}, func(_ int, states []backend.State) {
		for i := range states {
			if c := f.First + i; leastShare*(1-own.Filters[c].Forget) <= slowest {
				copies = append(copies, s.newCopy(k, c, &states[i]))
			}
		}
	})
	return copies, err
}

// train has some copies forget all but their units, and learn from a recording on a backend of their own.
func (s *Stage) train(ctx context.Context, copies []*copied, systems []*system, rec recording) (err error) {
	if len(copies) == 0 {
		return nil
	}
	t := newTrainer(&s.filters.Spec, copies, systems)
	if t.Backend, err = s.filters.OpenAnother(t.spec); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.Close()) }()

	all := backend.Consecutive(0, len(copies))
	states := t.spec.NewStates(all, false)
	for i, c := range copies {
		for source, known := range c.state.Sources {
			states[i].Apply(backend.Change{Kind: backend.Restart, Source: source, Units: known.Calibration}, t.spec.ShapeOf(i).Limit)
		}
		c.state = &states[i]
	}
	err = t.Import(all, states)
	for pass := 0; pass < passes && err == nil; pass++ {
		t.started = false
		err = rec(ctx, t.learn)
	}
	if err != nil {
		return err
	}
	return t.Export(all, states)
}

// trainer steps copies. Its rows have the sources of one system after another.
type trainer struct {
	backend.Backend
	spec   backend.Spec
	copies []*copied
	// firsts has the first column of each system, and then the width of a row.
	firsts  []int
	block   backend.Block
	started bool
}

func newTrainer(own *backend.Spec, copies []*copied, systems []*system) *trainer {
	t := &trainer{copies: copies, firsts: []int{0}, block: backend.Block{Lengths: make([]int, len(copies))}}
	for k, sys := range systems {
		t.firsts = append(t.firsts, t.firsts[k]+len(sys.columns))
	}
	t.spec = backend.Spec{Shapes: own.Shapes, Maps: own.Maps, Channels: t.firsts[len(systems)]}
	for _, c := range copies {
		f := own.Filters[c.candidate]
		f.Target, f.Inputs = t.firsts[c.system], backend.Consecutive(t.firsts[c.system]+1, t.firsts[c.system+1])
		t.spec.Filters = append(t.spec.Filters, f)
	}
	return t
}

func (t *trainer) width(system int) int { return t.firsts[system+1] - t.firsts[system] }

func (t *trainer) learn(rows [][]float32) error {
	if !t.started {
		t.started = true
		leadIn := make([][]float32, len(rows))
		for k := range rows {
			leadIn[k] = slices.Repeat(rows[k][:min(t.width(k), len(rows[k]))], leadInRows)
		}
		if err := t.step(leadIn, backend.Frozen); err != nil {
			return err
		}
	}
	return t.step(rows, backend.Learning)
}

func (t *trainer) step(rows [][]float32, mode backend.Mode) error {
	b := &t.block
	for i, c := range t.copies {
		b.Lengths[i] = len(rows[c.system]) / t.width(c.system)
	}
	b.Mode, b.Rows = mode, slices.Max(b.Lengths)
	b.In, b.Out = room.Resized(b.In, b.Rows*t.spec.Channels), room.Resized(b.Out, b.Rows*len(t.copies))
	for k := range rows {
		width := t.width(k)
		for row := range min(len(rows[k])/width, b.Rows) {
			copy(b.In[row*t.spec.Channels+t.firsts[k]:], rows[k][row*width:][:width])
		}
	}
	return t.Step(*b)
}
