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
	bounded []ownFilter
	// last has the latest target of every filter, or NaN.
	last []float64
}

// ownFilter has a filter, its target, and the place of that in the rows that the filters read.
type ownFilter struct{ filter, target, column int }

// NewOwnPast leaves out a plain filter, which runs as it is.
func NewOwnPast(own *filters.Stage) *OwnPast {
	s := &OwnPast{filters: own, last: make([]float64, len(own.Filters))}
	for i, f := range own.Filters {
		s.Renew(i, nil)
		if !f.Plain && !f.Feedback && own.Spec.ShapeOf(f.First).ReadsOwnPast() {
			s.bounded = append(s.bounded, ownFilter{i, f.Target, own.TargetColumn(i)})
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
	if f.FreeRun {
		s.bound(f.Out)
		return nil
	}
	in, width := f.Input(), s.filters.Spec.Channels
	for _, own := range s.bounded {
		for row := f.Length(own.target) - 1; row >= 0; row-- {
			if v := float64(in[row*width+own.column]); isFinite(v) {
				s.last[own.filter] = v
				break
			}
		}
	}
	return nil
}

func (s *OwnPast) bound(out []float32) {
	for _, own := range s.bounded {
		limits := watchedSpan(s.filters.Watched(own.column)).with(s.last[own.filter]).widened()
		for at := own.filter; at < len(out); at += len(s.last) {
			out[at] = float32(limits.hold(float64(out[at])))
		}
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
