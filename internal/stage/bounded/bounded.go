// Package bounded is the stage that holds cancel's output to package bound, where each channel has filters of its own.
// Channels that share their matrices are held to it on the backend.
package bounded

import (
	"context"

	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/stage"
)

// Stage is a stage.Stage and Offliner.
type Stage struct {
	// targets has each filter's column in a frame's input, or −1 if its output is left as it is.
	targets []int
	states  []bound.State
}

// New takes each filter's column in a frame's input, or −1 to leave its output as it is.
func New(targets []int) *Stage { return &Stage{targets, make([]bound.State, len(targets))} }

// Calibrate has nothing to do, since the bound needs no units.
func (*Stage) Calibrate(*stage.Frame) error { return nil }

// Step takes from each target as much as is safe of what the filters took.
func (s *Stage) Step(f *stage.Frame) error {
	in, columns := f.Input(), len(f.Input())/f.Rows()
	for i, target := range s.targets {
		if target < 0 {
			continue
		}
		for row := range f.Length(target) {
			sample, out := float64(in[row*columns+target]), &f.Out[row*len(s.targets)+i]
			*out = float32(s.states[i].Step(sample, sample-float64(*out)))
		}
	}
	return nil
}

// Offline starts each pass afresh.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		clear(s.states)
		return earlier.Then(s.Step)(ctx, rows, visit)
	}
}

// Save writes a record for each filter that is bounded.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, i := range part.Filters {
		if s.targets[i] >= 0 {
			w.Begin(stage.Key{Scope: stage.OfFilter, Index: i})
			w.Scalars(s.states[i].Fields()...)
			w.End()
		}
	}
	return nil
}

// Load reads one.
func (s *Stage) Load(r *stage.Record) error {
	if r.Scope != stage.OfFilter {
		r.Fail("is of no filter")
		return nil
	}
	state := &s.states[r.Index]
	if r.Scalars(state.Fields()...); !state.IsSound() {
		r.Fail("has a bound out of range")
	}
	return nil
}

// Close has nothing to free.
func (*Stage) Close() error { return nil }
