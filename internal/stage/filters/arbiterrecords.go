package filters

import (
	"slices"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/stage"
)

// role is the kind of a candidate's arbiter, and whether the candidate is the first of its filter.
type role struct {
	kind  int
	first bool
}

// fields lists the arrays that a checkpoint has of an arbiter's state in a role. Their order is part of the format.
func (r role) fields(s *arbiter.State, format2 bool) [][]*float64 {
	switch f, p := &s.Fallback, &s.Repair; {
	case r.kind == arbiter.Pass:
		return nil
	case r.kind == arbiter.FallingBack:
		return [][]*float64{{&f.Last, &f.Known, &f.Size, &f.Close, &f.Apart}}
	case r.kind == arbiter.Repairing:
		return [][]*float64{{
			&p.Age, &p.Known, &p.Last, &p.Previous, &p.Low, &p.High, &p.Size, &p.Recent, &p.Quantum, &p.Run,
			&p.Miss1, &p.Miss2, &p.Miss3, &p.Wave, &p.Wave1, &p.Wave2, &p.Wave3,
		}}
	case r.first:
		return [][]*float64{standingFields(&s.Standing), choiceFields(&s.Choice, format2)}
	}
	return [][]*float64{standingFields(&s.Standing)}
}

func standingFields(s *arbiter.Standing) []*float64 {
	return []*float64{&s.Level, &s.Regret, &s.Share, &s.Due, &s.Use, &s.Offset, &s.Barred}
}

// Format 2 has more numbers after these, of rules that package bound has replaced.
func choiceFields(c *arbiter.Choice, format2 bool) []*float64 {
	const replaced = 16
	fields := append(standingFields(&c.Nothing), &c.Age, &c.Level, &c.Size, &c.Power)
	if format2 {
		return append(fields, slices.Repeat([]*float64{new(float64)}, replaced)...)
	}
	return fields
}

func writeArbiter(out *records.Writer, s *arbiter.State, r role) {
	for _, fields := range r.fields(s, false) {
		out.Scalars(fields...)
	}
}

func readArbiter(in *stage.Record, s *arbiter.State, r role) {
	*s = arbiter.State{}
	for _, fields := range r.fields(s, in.Format < 3) {
		in.Scalars(fields...)
	}
	if !s.IsSound() {
		in.Fail("has an arbiter's state out of range")
	}
}
