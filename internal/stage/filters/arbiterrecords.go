package filters

import (
	"slices"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/engine/arbiter"
)

// role is the kind of a candidate's arbiter, and whether the candidate is the first of its filter.
type role struct {
	kind  int
	first bool
}

// fields lists the arrays that a checkpoint has of an arbiter's state in a role. Their order is part of the format.
func (r role) fields(s *arbiter.State) [][]*float64 {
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
		return [][]*float64{standingFields(&s.Standing), choiceFields(&s.Choice)}
	}
	return [][]*float64{standingFields(&s.Standing)}
}

func standingFields(s *arbiter.Standing) []*float64 {
	return []*float64{&s.Level, &s.Regret, &s.Share, &s.Due, &s.Use, &s.Offset, &s.Barred}
}

func choiceFields(c *arbiter.Choice) []*float64 {
	w := &c.Wander
	return slices.Concat(standingFields(&c.Nothing), []*float64{
		&c.Age, &c.Level, &c.Size, &c.Power, &c.Taken,
		&w.Rows, &w.Slow, &w.Slower, &w.Before.Slower, &w.Before.Slowest, &w.After.Slower, &w.After.Slowest,
		&w.Upper.Before, &w.Upper.After, &w.Upper.Share, &w.Upper.Due, &w.Lower.Before, &w.Lower.After, &w.Lower.Share, &w.Lower.Due,
	})
}

func writeArbiter(out *records.Writer, s *arbiter.State, r role) {
	for _, fields := range r.fields(s) {
		out.Scalars(fields...)
	}
}

func readArbiter(in *records.Reader, s *arbiter.State, r role) {
	*s = arbiter.State{}
	for _, fields := range r.fields(s) {
		in.Scalars(fields...)
	}
	if !s.IsSound() {
		in.Fail("has an arbiter's state out of range")
	}
}
