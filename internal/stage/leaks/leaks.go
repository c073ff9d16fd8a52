// Package leaks is the stage that takes from cancel's targets what their references explain. Targets that read the
// same references are a group, which one leak.Canceller steps on the backend. The stage writes their columns of a
// frame's output, and keeps the references' units.
package leaks

import (
	"errors"
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/calibration"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// Plan describes the stage.
type Plan struct {
	// Channels is the width of a frame's In, and Columns that of its input, as earlier stages leave it.
	// Filters is the width of its output.
	Channels, Columns, Filters int
	Groups                     []Group
	// FixedScale keeps the first units.
	FixedScale bool
	filters.Runtime
}

// Group is some filters that read the same references with the same candidates. Its Threads are not read.
type Group struct {
	leak.Spec
	// Shapes are those that the candidates had as filters of their own, in checkpoints of format 2.
	Shapes []backend.Shape
}

type group struct {
	Group
	leak.Canceller
	// loaded waits for Settle.
	loaded *loaded
}

// member is a filter's place among the groups.
type member struct {
	*group
	target int
}

// Stage is a stage.Stage, Offliner, Settler and Placed.
type Stage struct {
	Plan
	groups []*group
	// members has each of the bank's filters. One that is another stage's has no group.
	members []member
	info    stage.Info
	watch   *calibration.Watch
	// changes are those of the frame in hand, in the order of their rows.
	changes []calibration.Change
}

// New returns a stage that has seen no samples.
func New(p Plan) (*Stage, error) {
	s := &Stage{Plan: p, members: make([]member, p.Filters)}
	roles, pausing := make([]calibration.Role, p.Columns), make([]bool, p.Columns)
	for _, g := range p.Groups {
		for _, c := range g.Targets.In {
			roles[c], pausing[c] = max(roles[c], calibration.Target), true
		}
		for _, c := range g.Columns {
			roles[c], pausing[c] = calibration.Input, true
		}
	}
	s.watch = calibration.NewWatch(roles, calibration.Options{Fixed: p.FixedScale, MayPause: pausing, Threads: p.Threads})
	if err := s.open(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close frees the stage's threads and device memory.
func (s *Stage) Close() (err error) {
	s.watch.Close()
	for _, g := range s.groups {
		err = errors.Join(err, g.Close())
	}
	return err
}

// Calibrate takes the units from the first rows, and rehearses on them: it learns from them, and turns back to the
// start. So the output has no slow start, and looks no further ahead than the units do.
func (s *Stage) Calibrate(first *stage.Frame) error {
	columns := len(first.Input()) / first.Rows()
	s.watch.Calibrate(first.Input(), columns)
	for _, g := range s.groups {
		if err := g.restart(); err != nil {
			return err
		}
		for r, c := range g.Columns {
			g.SetUnits(r, s.watch.Calibration(c))
		}
	}
	if columns < s.Columns {
		// The delayed targets are not among these rows.
		return nil
	}
	const together = 256
	out := make([]float32, min(together, first.Rows())*s.Filters)
	for from := 0; from < first.Rows(); from += together {
		b := leak.Block{Rows: min(together, first.Rows()-from), In: first.Input()[from*columns:], Out: out, Channels: columns, Width: s.Filters}
		for _, g := range s.groups {
			if err := g.Step(b, true); err != nil {
				return err
			}
		}
	}
	return s.rewind(int64(first.Rows()))
}

// restart forgets an earlier rehearsal.
func (g *group) restart() error {
	if g.Shared().Age == 0 {
		return nil
	}
	g.SetShared(g.NewShared())
	return g.EachTarget(true, func(_ int, t *leak.Target) { *t = g.NewTarget() })
}

// Step writes the output of the stage's filters.
func (s *Stage) Step(f *stage.Frame) error {
	if f.AfterBreak {
		s.rejoin(f)
	}
	s.changes = s.changes[:0]
	if !f.Frozen {
		s.changes = s.watch.Observe(s.changes, f.Input(), f.Lengths)
	}
	whole := leak.Block{Rows: f.Rows(), In: f.Input(), Out: f.Out, Channels: s.Columns, Width: s.Filters}
	for _, g := range s.groups {
		length := f.Length(g.Columns[0])
		if err := g.step(whole.Cut(0, length), s.changes, !f.Frozen); err != nil {
			return err
		}
		for row := length; row < f.Rows(); row++ {
			for _, i := range g.Targets.Out {
				f.Out[row*s.Filters+i] = float32(math.NaN())
			}
		}
	}
	return nil
}

// rejoin is for a frame that follows a break, at which a reference's level was free to jump.
func (s *Stage) rejoin(f *stage.Frame) {
	jumps := map[int]float64{}
	for _, g := range s.groups {
		if f.Length(g.Columns[0]) == 0 {
			continue
		}
		g.ForgetRows()
		for r, c := range g.Columns {
			if _, known := jumps[c]; !known {
				before := s.watch.Calibration(c).Centre
				s.watch.Follow(c, f.Input()[c])
				jumps[c] = s.watch.Calibration(c).Centre - before
			}
			g.MoveCentre(r, jumps[c])
		}
	}
}

// step stops at each change of a reference's units, to pass it on.
func (g *group) step(b leak.Block, changes []calibration.Change, learning bool) error {
	from := 0
	for _, change := range changes {
		for r, c := range g.Columns {
			if c != change.Channel {
				continue
			}
			if err := g.Step(b.Cut(from, change.Row), learning); err != nil {
				return err
			}
			from = change.Row
			g.SetUnits(r, change.Calibration)
		}
	}
	return g.Step(b.Cut(from, b.Rows), learning)
}

// Units returns those that a channel has now, if the stage reads it.
func (s *Stage) Units(channel int) (units backend.Calibration, reads bool) {
	return s.watch.Calibration(channel), s.watch.Export(channel).Stage != calibration.Unwatched
}

// Recalibrations counts the times that the channels of one of the stage's filters have had new units.
func (s *Stage) Recalibrations(filter int) int {
	m := s.members[filter]
	count := s.watch.Changes(m.Targets.In[m.target])
	for _, c := range m.Columns {
		count += s.watch.Changes(c)
	}
	return count
}

// EachLeader gives visit each of the stage's filters, and its leading candidate or −1.
func (s *Stage) EachLeader(visit func(filter, candidate int)) error {
	for _, g := range s.groups {
		if err := g.EachTarget(false, func(i int, t *leak.Target) { visit(g.Targets.Out[i], t.Leader()) }); err != nil {
			return err
		}
	}
	return nil
}
