// Package filters is the stage that steps adaptive filters on a backend. It writes a frame's output, scores and
// deviations. It keeps each channel's units, and holds targets back for a delay.
package filters

import (
	"errors"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/calibration"
)

// Plan describes the stage.
type Plan struct {
	// Channels is the width of a frame's input. With a Delay, Spec reads twice that: the channels, and then each
	// as it was so many rows before.
	Channels, Delay int
	// Spec has a backend's filter for each candidate. A filter may have none, if no other has or if it is Elsewhere.
	Spec    backend.Spec
	Filters []Filter
	// Textbook takes all samples in their own units, and Labels the targets. FixedScale keeps the first units.
	Textbook, Labels, FixedScale bool
	// Cancels says that the inputs are references, whose levels are no part of any leak.
	Cancels bool
	Runtime
}

// Filter is one column of output.
type Filter struct {
	// Output lists its candidates, and names their arbiter.
	backend.Output
	// Target is a channel.
	Target int
	// Seasonal says that it reads earlier seasons, and Feedback that it reads its target's past beside its inputs.
	Seasonal, Feedback bool
	// Plain says that the user asked for this one filter, with no candidates.
	Plain bool
	// Elsewhere says that a later stage writes its output. Any other filter with no candidates passes its target on.
	Elsewhere bool
}

// Stage is a stage.Stage, Offliner, Renewer, Settler and Placed.
type Stage struct {
	Plan
	backend *Device
	watch   *calibration.Watch
	// readers lists, for each column of the backend's input, the sources of candidates that take their units from it.
	readers [][]reader
	// delayed holds the channels back by Delay, and wide then holds the backend's input.
	delayed delayLine
	wide    []float32
	// repairs says that some arbiter replaces impulses.
	repairs bool
	// runningFree says that the last rows stepped were a free run of every filter.
	runningFree bool

	// recording is nil, or the pass that came before this stage in the last offline run.
	recording stage.Pass

	// loaded and renewed wait for Settle. A renewed filter has the arbiter that it is to start with.
	loaded  *batch
	renewed map[int]arbiter.Repair

	// targets has the channel of each filter. columns has that of each candidate, so that a sparse step does not
	// read the whole spec.
	targets, columns []int
	// These are kept only so that a step need not allocate them.
	lengths                    []int
	changes                    []backend.Change
	deviations, scores, narrow []float32
}

// New returns a stage that has seen no samples.
func New(p Plan) (*Stage, error) {
	device, err := Open(p.Spec, p.Runtime)
	if err != nil {
		return nil, err
	}
	s := &Stage{Plan: p, backend: device, delayed: newDelayLine(p.Channels, p.Delay)}
	for _, f := range p.Filters {
		s.targets = append(s.targets, f.Target)
	}
	s.repairs = s.hasArbiter(arbiter.Repairing)
	s.startWatch()
	if err := s.restart(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close frees the stage's threads and device memory.
func (s *Stage) Close() error {
	s.watch.Close()
	return s.backend.Close()
}

// Device returns the backend that the filters run on.
func (s *Stage) Device() *Device { return s.backend }

// Info says what the filters run on.
func (s *Stage) Info() stage.Info { return s.backend.Info }

// OpenAnother gives other filters a backend of the same kind as the stage's. Close it when done.
func (s *Stage) OpenAnother(spec backend.Spec) (backend.Backend, error) {
	r := s.Runtime
	r.Backend = s.Info().Backend
	return Open(spec, r)
}

// TargetColumn returns where a filter's target is in the rows that the backend reads. Step leaves those as the frame's input.
func (p *Plan) TargetColumn(filter int) int {
	return p.Spec.Channels - p.Channels + p.Filters[filter].Target
}

// TargetColumns lists that of each filter.
func (p *Plan) TargetColumns() []int {
	columns := make([]int, len(p.Filters))
	for i := range columns {
		columns[i] = p.TargetColumn(i)
	}
	return columns
}

func (s *Stage) hasArbiter(kinds ...int) bool {
	return slices.ContainsFunc(s.Filters, func(f Filter) bool { return slices.Contains(kinds, f.Kind) })
}

// Health is what has happened to one filter.
type Health struct{ Resets, Recalibrations int }

// Health returns the counts of the listed filters.
func (s *Stage) Health(filters []int) ([]Health, error) {
	health, at := make([]Health, len(filters)), 0
	err := s.Each(filters, func(i int, states []backend.State) {
		for k := range states {
			health[at].Resets += int(states[k].Resets)
		}
		if len(states) > 0 {
			health[at].Recalibrations = s.recalibrations(&s.Spec.Filters[s.Filters[i].First])
		}
		at++
	})
	return health, err
}

func (s *Stage) recalibrations(f *backend.Filter) (count int) {
	for source := range 1 + len(f.Inputs) {
		if s.isCalibrated(source) {
			count += s.watch.Changes(f.Channel(source))
		}
	}
	return count
}
