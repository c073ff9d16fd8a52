package freerun

import (
	"math"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/filters"
)

// OwnPast is the stage that bounds the free run of each filter that reads its target's past, and is no system with
// feedback. It is a stage.Stage and Renewer, and follows a stage of filters.
//
// Such filters come in tens of thousands, so it does not look at every sample to learn their ranges. It takes that of
// the samples that are known anyway: the centre, the probes that calibration keeps, and the last one.
type OwnPast struct {
	filters *filters.Stage
	// bounded lists its filters. last has the latest target of every filter, or NaN.
	bounded []int
	last    []float64
}

// NewOwnPast leaves out a plain filter, which runs as it is.
func NewOwnPast(own *filters.Stage) *OwnPast {
	s := &OwnPast{filters: own, last: make([]float64, len(own.Filters))}
	for i, f := range own.Filters {
		s.Renew(i, nil)
		if !f.Plain && !f.Feedback && own.Spec.ShapeOf(f.First).ReadsOwnPast() {
			s.bounded = append(s.bounded, i)
		}
	}
	return s
}

// Calibrate implements stage.Stage.
func (*OwnPast) Calibrate(*stage.Frame) error { return nil }

// Close implements stage.Stage.
func (*OwnPast) Close() error { return nil }

// Renew implements stage.Renewer.
func (s *OwnPast) Renew(filter int, _ []float32) { s.last[filter] = math.NaN() }

// Step implements stage.Stage.
func (s *OwnPast) Step(f *stage.Frame) error {
	for _, i := range s.bounded {
		if f.FreeRun {
			s.bound(f, i)
		} else {
			s.noteLast(f, i)
		}
	}
	return nil
}

func (s *OwnPast) noteLast(f *stage.Frame, filter int) {
	for row := f.Length(s.filters.Filters[filter].Target) - 1; row >= 0; row-- {
		if v := float64(f.Input()[row*s.filters.Spec.Channels+s.filters.TargetColumn(filter)]); isFinite(v) {
			s.last[filter] = v
			return
		}
	}
}

func (s *OwnPast) bound(f *stage.Frame, filter int) {
	limits := watchedSpan(s.filters.Watched(s.filters.TargetColumn(filter))).with(s.last[filter]).widened()
	for at := filter; at < len(f.Out); at += len(s.last) {
		f.Out[at] = float32(limits.hold(float64(f.Out[at])))
	}
}

// Save writes a record for each filter that has had a sample.
func (s *OwnPast) Save(w *stage.Writer, part stage.Part) error {
	for _, i := range part.Filters {
		if isFinite(s.last[i]) {
			w.Begin(stage.Key{Scope: stage.OfFilter, Index: i})
			w.Floats(s.last[i])
			w.End()
		}
	}
	return nil
}

// Load implements stage.Stage.
func (s *OwnPast) Load(r *stage.Record) error {
	if r.Scope != stage.OfFilter {
		r.Fail("is not a filter's last sample")
		return nil
	}
	r.Scalars(&s.last[r.Index])
	return nil
}
