package leaks

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// In format 2 each candidate of each target was a filter with a matrix of its own. It had the same features, in the same
// units, and a constant one after them. Each target hands over its weights and its choice. The first also hands over its
// matrices and delay lines, which all then share.

// Watch gives the stage the units that the filters stage has read from such a checkpoint.
func (s *Stage) Watch(as *filters.Stage) {
	for column := range as.Spec.Channels {
		if _, reads := s.Units(column); reads {
			s.watch.Import(column, as.Watched(column))
		}
	}
}

// migrate reads the record of one candidate.
func (m member) migrate(r *stage.Record) {
	plan, l := m.Plan, m.loaded
	old := filters.ReadCandidate(r, &m.Shapes[r.Piece])
	if r.Err() != nil {
		return
	}
	if l.targets[m.target] == nil {
		fresh := plan.NewTarget()
		l.targets[m.target] = &fresh
	}
	t := l.targets[m.target]
	migrateTarget(t, plan, r.Piece, &old)
	if !t.IsSound() {
		r.Fail("has a candidate out of range")
	}
	if m.target != l.migrating {
		return
	}
	if l.shared == nil {
		fresh := plan.NewShared()
		l.shared = &fresh
	}
	migrateShared(l.shared, plan, r.Piece, &old)
}

func migrateTarget(t *leak.Target, p *leak.Plan, candidate int, old *backend.State) {
	span, scale, was := p.Spans[candidate], old.Sources[backend.Target].Scale, &old.Arbiter.Standing
	weights := t.WeightsOf(span)
	floats.ScaleTo(weights, scale, old.Smooth[:span.Count])
	t.Standings[1+candidate] = leak.Standing{Regret: min(was.Regret, leak.GreatestRegret), Share: min(was.Share, 1), Use: min(max(was.Use, 0), 1)}
	nothing := &t.Standings[0]
	nothing.Share = max(nothing.Share-was.Share, 0)
	if candidate == 0 {
		nothing.Regret = min(old.Arbiter.Choice.Nothing.Regret, leak.GreatestRegret)
		// The bound starts as it does after a rehearsal, on a channel that reaches a few times its scale.
		const reach, rehearsedRows = 4, 1000
		t.Bound = bound.State{Envelope: reach * scale, Peak: reach * scale, Squares: rehearsedRows / (reach * reach)}
		t.Bound.Rewind()
	}
	t.Remix(p)
}

func migrateShared(s *leak.Shared, p *leak.Plan, candidate int, old *backend.State) {
	span, c := p.Spans[candidate], p.Candidates[candidate]
	s.Age, s.Averaged = max(s.Age, int64(old.Age)), math.MaxInt32
	copy(s.Means[span.Feature:], old.Rest[:span.Count])

	// Each row was weighed by θ = 2/(γ² + e²), where γ was GammaSizes times the usual size of e.
	perTheta := (backend.GammaSizes*backend.GammaSizes + 1) * old.Size * old.Size / 2
	if c.Squared {
		perTheta = 1
	}
	triangle := s.Matrices[candidate]
	floats.ScaleTo(triangle, old.Decay*perTheta, old.Matrix[:len(triangle)])

	for k, source := range old.Sources[1:] {
		r := &s.References[k]
		r.Units, r.Due, r.Started = source.Calibration, source.Calibration, true
		// The old line is calibrated, and newest first. The new one ends a run.
		for lag, v := range source.Line[:min(len(source.Line), p.Past)] {
			r.Line[p.Past-1-lag] = source.Centre + v*source.Scale
		}
	}
}
