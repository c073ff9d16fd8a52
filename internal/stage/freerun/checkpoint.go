package freerun

import (
	"encoding/json"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
)

// Save writes a record for each filter with feedback. It ends with the chosen model, if there is one, as an exported formula.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, i := range part.Filters {
		sys := s.system(i)
		if sys == nil {
			continue
		}
		w.Begin(stage.Key{Scope: stage.OfFilter, Index: i})
		w.Floats(sys.targets.low, sys.targets.high, float64(sys.lacking))
		for source, line := range sys.lines {
			w.Floats(line...)
			w.Floats(sys.history.Last(source, HistoryRows)...)
		}
		if sys.model != nil {
			text, err := json.Marshal(sys.model.Part)
			if err != nil {
				return err
			}
			w.Bytes(text)
		}
		w.End()
	}
	return nil
}

// Load implements stage.Stage.
func (s *Stage) Load(r *stage.Record) error {
	sys := s.system(r.Index)
	if r.Scope != stage.OfFilter || sys == nil {
		r.Fail("is not of a filter with feedback")
		return nil
	}
	var lacking float64
	r.Scalars(&sys.targets.low, &sys.targets.high, &lacking)
	sys.lacking, sys.loaded = int(min(max(lacking, 0), HistoryRows)), true
	for source, line := range sys.lines {
		r.Floats(line)
		sys.history.Read(source, r.Reader)
		if sys.history.Held(source) != sys.history.Held(backend.Target) || slices.ContainsFunc(line, func(v float64) bool { return !isFinite(v) }) {
			r.Fail("has a system's past out of range")
		}
	}
	if text := r.Rest(); len(text) > 0 {
		var p formula.Part
		err := json.Unmarshal(text, &p)
		if sys.model = newModel(p); err != nil || !sys.model.fits(sys.lines) {
			r.Fail("has a model that does not fit its filter")
		}
	}
	return nil
}

// Settle takes what it can from the filter of a system that was saved with no record. That goes on with the shares
// that it was saved with, until it has a history to choose by.
func (s *Stage) Settle() error {
	// The target's range is taken to reach at least so many of its deviations to each side.
	const deviations = 3
	for _, sys := range s.systems {
		if watched := s.filters.Watched(sys.columns[backend.Target]); !sys.loaded && watched.Seen > 0 {
			reach := deviations * watched.Scale
			sys.targets = watchedSpan(watched).with(watched.Centre - reach).with(watched.Centre + reach)
			sys.loaded, sys.lacking = true, HistoryRows
		}
	}
	return nil
}
