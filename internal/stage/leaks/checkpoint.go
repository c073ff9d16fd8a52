package leaks

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/calibration"
)

// loaded is what a checkpoint has held of a group so far.
type loaded struct {
	shared  *leak.Shared
	targets map[int]*leak.Target
	// migrating is the target whose candidates give a group of format 2 its matrices.
	migrating int
}

// Save writes the units of each channel, what each group shares, and a record for each target.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, c := range part.Channels {
		w.Begin(stage.Key{Scope: stage.OfChannel, Index: c})
		for column := c; column < s.channelColumns(); column += s.Channels {
			s.watch.Export(column).Write(w.Writer)
		}
		w.End()
	}
	for column := s.channelColumns(); column < s.Columns; column++ {
		w.Begin(stage.Key{Scope: stage.OfBank})
		s.watch.Export(column).Write(w.Writer)
		w.End()
	}
	// Only a fleet saves a part of its filters, and it does not cancel.
	for _, g := range s.groups {
		w.Begin(stage.Key{Scope: stage.OfInputs, Index: g.Targets.Out[0]})
		writeShared(w.Writer, g.Shared())
		w.End()
		err := g.EachTarget(false, func(i int, t *leak.Target) {
			w.Begin(stage.Key{Scope: stage.OfFilter, Index: g.Targets.Out[i]})
			w.Scalars(t.Fields()...)
			w.End()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// channelColumns counts those that are a channel or its delayed copy. An array's common reference follows them.
func (s *Stage) channelColumns() int { return s.Columns - s.Columns%s.Channels }

// Load reads a record. What it holds of a group reaches the backend at Settle.
func (s *Stage) Load(r *stage.Record) error {
	if r.Scope == stage.OfChannel {
		for column := r.Index; column < s.channelColumns(); column += s.Channels {
			s.watch.Import(column, calibration.ReadSnapshot(r.Reader))
		}
		return nil
	}
	if r.Scope == stage.OfBank && s.channelColumns() < s.Columns {
		s.watch.Import(s.channelColumns(), calibration.ReadSnapshot(r.Reader))
		return nil
	}
	if r.Scope == stage.OfBank || s.members[r.Index].group == nil {
		r.Fail("is of a filter that shares no references")
		return nil
	}
	m := s.members[r.Index]
	if m.loaded == nil {
		m.loaded = &loaded{targets: map[int]*leak.Target{}, migrating: m.target}
	}
	switch {
	case r.Format < 3:
		m.migrate(r)
	case r.Scope == stage.OfFilter:
		m.loaded.targets[m.target] = readTarget(r.Reader, m.Plan)
	case m.loaded.shared == nil:
		// A merged checkpoint has a copy from each of its parts.
		m.loaded.shared = readShared(r.Reader, m.Plan)
	}
	if r.Err() != nil {
		m.loaded = nil
	}
	return nil
}

// Settle gives the backend what has been loaded.
func (s *Stage) Settle() error {
	for _, g := range s.groups {
		l := g.loaded
		if g.loaded = nil; l == nil {
			continue
		}
		if l.shared != nil {
			g.SetShared(*l.shared)
		}
		err := g.EachTarget(true, func(i int, t *leak.Target) {
			if saved := l.targets[i]; saved != nil {
				*t = *saved
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func writeShared(out *records.Writer, s leak.Shared) {
	for _, r := range s.References {
		out.Floats(r.Units.Centre, r.Units.Scale, r.Due.Centre, r.Due.Scale)
		out.Floats(r.Line...)
		out.Int(int64(r.Gap))
		started := int64(0)
		if r.Started {
			started = 1
		}
		out.Int(started)
	}
	for _, count := range []int64{int64(s.Row), s.Age, s.Repeats, int64(s.Averaged)} {
		out.Int(count)
	}
	out.Floats(s.Taught[:]...)
	out.Floats(s.Means...)
	for _, triangle := range s.Matrices {
		out.Floats(triangle...)
	}
}

// A checksum does not vouch for the program that wrote the file, so the readers refuse values on which the bound would not hold.

func readShared(in *records.Reader, p *leak.Plan) *leak.Shared {
	s := p.NewShared()
	for k := range s.References {
		r := &s.References[k]
		in.Scalars(&r.Units.Centre, &r.Units.Scale, &r.Due.Centre, &r.Due.Scale)
		for _, units := range []backend.Calibration{r.Units, r.Due} {
			calibration.CheckUnits(in, units)
		}
		readFinite(in, r.Line)
		r.Gap, r.Started = int(in.Int(leak.RunRows)), in.Int(1) == 1
	}
	s.Row, s.Age, s.Repeats, s.Averaged = int(in.Int(leak.RunRows-1)), in.Int(math.MaxInt64/2), in.Int(math.MaxInt64), int(in.Int(math.MaxInt32))
	in.Floats(s.Taught[:])
	if slices.ContainsFunc(s.Taught[:], func(v float64) bool { return v != 0 && v != 1 }) {
		in.Fail("has a row that is neither taught nor untaught")
	}
	readFinite(in, s.Means)
	for _, triangle := range s.Matrices {
		readFinite(in, triangle)
	}
	return &s
}

func readFinite(in *records.Reader, values []float64) {
	in.Floats(values)
	if slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) }) {
		in.Fail("has a number that is not finite")
	}
}

func readTarget(in *records.Reader, p *leak.Plan) *leak.Target {
	t := p.NewTarget()
	in.Scalars(t.Fields()...)
	if !t.IsSound() {
		in.Fail("has a target's state out of range")
	}
	return &t
}
