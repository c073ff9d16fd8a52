package filters

import (
	"maps"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/calibration"
)

// Save writes a record for each channel, with its units and delayed samples, and one for each candidate of each filter.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, c := range part.Channels {
		w.Begin(stage.Key{Scope: stage.OfChannel, Index: c})
		for column := c; column < s.Spec.Channels; column += s.Channels {
			s.watch.Export(column).Write(w.Writer)
		}
		writeDelayed(w.Writer, &s.delayed, c)
		w.End()
	}
	return s.inBatches(part.Filters, true, func(next *batch, filters []int) error {
		return s.visitBatch(next, filters, func(i int, states []backend.State) {
			for k := range states {
				w.Begin(stage.Key{Scope: stage.OfFilter, Index: i, Piece: k})
				WriteState(w.Writer, &states[k])
				writeArbiter(w.Writer, &states[k].Arbiter, role{s.Filters[i].Kind, k == 0})
				w.End()
			}
		})
	})
}

// Load reads a record. Candidates reach the backend in batches, the last of them at Settle.
func (s *Stage) Load(r *stage.Record) error {
	switch {
	case r.Scope == stage.OfChannel:
		for column := r.Index; column < s.Spec.Channels; column += s.Channels {
			s.watch.Import(column, calibration.ReadSnapshot(r.Reader))
		}
		readDelayed(r.Reader, &s.delayed, r.Index)
		return nil
	case r.Scope != stage.OfFilter || r.Piece >= s.Filters[r.Index].Count:
		r.Fail("is of a candidate that the bank lacks")
		return nil
	case s.loaded == nil:
		s.loaded = newBatch(&s.Spec, true)
	case s.loaded.full():
		if err := s.importLoaded(); err != nil {
			return err
		}
	}
	f := &s.Filters[r.Index]
	st := s.loaded.add(f.First + r.Piece)
	ReadState(r.Reader, st, s.Spec.ShapeOf(f.First+r.Piece))
	readArbiter(r, &st.Arbiter, role{f.Kind, r.Piece == 0})
	if r.Err() != nil {
		s.loaded = nil
	}
	return nil
}

// ReadCandidate reads the record of one of cancel's candidates, for a stage that takes their place.
func ReadCandidate(r *stage.Record, shape *backend.Shape) backend.State {
	st := shape.NewState(true)
	ReadState(r.Reader, &st, shape)
	readArbiter(r, &st.Arbiter, role{arbiter.Subtracting, r.Piece == 0})
	return st
}

func (s *Stage) importLoaded() error {
	defer s.loaded.empty()
	return s.backend.Import(s.loaded.filters, s.loaded.states)
}

// Renew makes a channel and its filter new. Filters reach the backend together at Settle, since each call to a GPU
// takes about as long as a step.
func (s *Stage) Renew(channel int, window []float32) {
	s.watch.Restart(channel, window)
	var repair [1]arbiter.Repair
	if len(window) > 0 && s.Filters[channel].Kind == arbiter.Repairing {
		s.prime(repair[:], channel, window, 1)
	}
	if s.renewed == nil {
		s.renewed = map[int]arbiter.Repair{}
	}
	s.renewed[channel] = repair[0]
}

// Settle gives the backend what has been loaded or renewed.
func (s *Stage) Settle() error {
	if s.loaded != nil {
		err := s.importLoaded()
		s.loaded = nil
		if err != nil {
			return err
		}
	}
	if s.renewed == nil {
		return nil
	}
	defer func() { s.renewed = nil }()
	return s.inBatches(slices.Sorted(maps.Keys(s.renewed)), false, func(next *batch, _ []int) error {
		for k, candidate := range next.filters {
			channel, shape := s.Spec.Filters[candidate].Target, s.Spec.ShapeOf(candidate)
			st := shape.NewState(false)
			st.Apply(backend.Change{Kind: backend.Restart, Source: backend.Target, Units: s.watch.Calibration(channel)}, shape.Limit)
			st.Arbiter.Repair = s.renewed[channel]
			next.states[k] = st
		}
		return s.backend.Import(next.filters, next.states)
	})
}
