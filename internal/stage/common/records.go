package common

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage"
)

// Save writes a record for the array as a whole, and one with each member's level. Member i is the target of filter i.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	w.Begin(stage.Key{Scope: stage.OfBank})
	w.Int(s.phase)
	w.Bool(s.shares)
	w.Scalars(s.fields()...)
	w.End()
	for _, i := range part.Filters {
		w.Begin(stage.Key{Scope: stage.OfFilter, Index: i})
		w.Scalars(s.levels[i].Fields()...)
		w.End()
	}
	return nil
}

// Load reads one of those records.
func (s *Stage) Load(r *stage.Record) error {
	sound := false
	switch r.Scope {
	case stage.OfBank:
		s.phase, s.shares = r.Int(sampling-1), r.Bool()
		r.Scalars(s.fields()...)
		endless := func(field *float64) bool { return !(math.Abs(*field) <= math.MaxFloat64) }
		sound = s.rows >= 0 && !slices.ContainsFunc(s.fields(), endless)
	case stage.OfFilter:
		r.Scalars(s.levels[r.Index].Fields()...)
		sound = s.levels[r.Index].Valid()
	default:
	}
	if !sound {
		r.Fail("has levels of an array that no run could give")
	}
	return nil
}

// Settle implements stage.Settler.
func (s *Stage) Settle() error {
	s.setGains()
	return nil
}

func (s *state) fields() []*float64 {
	return []*float64{&s.drift, &s.rows, &s.distance, &s.power, &s.chancePower}
}
