package common

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// Save writes one record, since the reference ties all the channels together.
func (s *Stage) Save(w *stage.Writer, _ stage.Part) error {
	w.Begin(stage.Key{Scope: stage.OfBank})
	w.Int(s.phase)
	w.Bool(s.shares)
	w.Scalars(s.fields()...)
	w.End()
	return nil
}

// Load reads that record.
func (s *Stage) Load(r *stage.Record) error {
	s.phase, s.shares = r.Int(sampling-1), r.Bool()
	fields := s.fields()
	r.Scalars(fields...)
	endless := func(field *float64) bool { return !(math.Abs(*field) <= math.MaxFloat64) }
	invalid := func(level robust.Level) bool { return !level.Valid() }
	if s.rows < 0 || slices.ContainsFunc(fields, endless) || slices.ContainsFunc(s.levels, invalid) {
		r.Fail("has levels of an array that no run could give")
	}
	s.setGains()
	return nil
}

func (s *state) fields() []*float64 {
	fields := []*float64{&s.drift, &s.rows, &s.distance, &s.power, &s.chancePower}
	for i := range s.levels {
		fields = append(fields, s.levels[i].Fields()...)
	}
	return fields
}
