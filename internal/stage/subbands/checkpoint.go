package subbands

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// Save writes a record for each reference, and one for each microphone with its filters.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for i := range s.references {
		if c := &s.references[i]; slices.Contains(part.Channels, c.column) {
			w.Begin(stage.Key{Scope: stage.OfChannel, Index: c.column})
			writeSamples(w, c)
			w.Scalars(c.fields()...)
			w.End()
		}
	}
	for _, i := range part.Filters {
		m := &s.microphones[i]
		w.Begin(stage.Key{Scope: stage.OfFilter, Index: i})
		w.Int(int64(s.phase))
		w.Int(int64(s.ahead))
		w.Int(int64(s.leadIn))
		w.Bool(m.trusted)
		w.Bool(m.stale)
		writeSamples(w, &m.channel)
		w.Scalars(m.fields()...)
		w.Floats(m.echo...)
		err := s.inBatches(i, func(list []int, states []backend.State) error {
			err := s.backend.Export(list, states)
			for k := range states {
				filters.WriteState(w.Writer, &states[k])
			}
			return err
		})
		if err != nil {
			return err
		}
		w.End()
	}
	return nil
}

// Load implements stage.Stage.
func (s *Stage) Load(r *stage.Record) error {
	if i := slices.Index(s.References, r.Index); r.Scope == stage.OfChannel && i >= 0 {
		readSamples(r, &s.references[i])
		readFinite(r, s.references[i].fields())
		return nil
	}
	if r.Scope != stage.OfFilter {
		r.Fail("is of neither a reference nor a microphone")
		return nil
	}
	m := &s.microphones[r.Index]
	s.phase, s.ahead = int(r.Int(int64(reviewSegments*s.Hop-1))), int(r.Int(int64(s.Latency())))
	s.leadIn = int(r.Int(int64(s.Latency())))
	m.trusted, m.stale = r.Bool(), r.Bool()
	readSamples(r, &m.channel)
	readFinite(r, m.fields())
	if r.Floats(m.echo); slices.ContainsFunc(m.echo, outOfRange) {
		r.Fail("has an echo that is not finite")
	}
	return s.inBatches(r.Index, func(list []int, states []backend.State) error {
		for k := range states {
			filters.ReadState(r.Reader, &states[k], &s.shape)
		}
		if r.Err() != nil {
			return nil //nolint:nilerr // The record keeps its fault, and the bank reports it.
		}
		return s.backend.Import(list, states)
	})
}

// inBatches visits a microphone's filters a few at a time, with room for their states.
func (s *Stage) inBatches(microphone int, visit func(list []int, states []backend.State) error) error {
	states := make([]backend.State, 32)
	for k := range states {
		states[k] = s.shape.NewState(true)
	}
	for list := range slices.Chunk(backend.Consecutive(s.filtersOf(microphone)), len(states)) {
		if err := visit(list, states[:len(list)]); err != nil {
			return err
		}
	}
	return nil
}

func writeSamples(w *stage.Writer, c *channel) {
	values := make([]float64, c.kept)
	for i, v := range c.recent(c.kept, 0) {
		values[i] = float64(v)
	}
	w.Floats(values...)
}

func readSamples(r *stage.Record, c *channel) {
	values := make([]float64, c.kept)
	r.Floats(values)
	c.samples = c.samples[:0]
	for _, v := range values {
		c.samples = append(c.samples, float32(v))
	}
}

func readFinite(r *stage.Record, fields []*float64) {
	r.Scalars(fields...)
	if slices.ContainsFunc(fields, func(v *float64) bool { return outOfRange(*v) }) {
		r.Fail("has a level that is not finite")
	}
}

func outOfRange(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }
