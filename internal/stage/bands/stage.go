package bands

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/stage"
)

// Stage judges the errors of the predictions that an earlier stage wrote. It fills a frame's z-scores and bounds.
type Stage struct {
	rule Rule
	// targets has the column of each filter's target in a frame's input.
	targets []int
	// bands has one for each filter, or is nil with a coverage of 0.
	bands []Band
}

// New takes the share of samples that a band is to hold, or 0 for no bands.
func New(targets []int, coverage float64, horizon int) *Stage {
	s := &Stage{targets: targets}
	if coverage > 0 {
		s.rule, s.bands = NewRule(coverage, horizon), make([]Band, len(targets))
		for i := range s.bands {
			s.Renew(i, nil)
		}
	}
	return s
}

// Width is Band.Width for a filter.
func (s *Stage) Width(filter, ahead int) float64 { return s.bands[filter].Width(ahead) }

// Renew implements stage.Renewer.
func (s *Stage) Renew(filter int, _ []float32) {
	if s.bands != nil {
		s.bands[filter] = s.rule.New()
	}
}

// Calibrate implements stage.Stage.
func (*Stage) Calibrate(*stage.Frame) error { return nil }

// Close implements stage.Stage.
func (*Stage) Close() error { return nil }

// Step implements stage.Stage.
func (s *Stage) Step(f *stage.Frame) error {
	if f.FreeRun || s.bands == nil && f.ZScores == nil {
		return nil
	}
	in := f.Input()
	for at, width := 0, len(in)/f.Rows(); len(in) > 0; in = in[width:] {
		for i, column := range s.targets {
			if f.ZScores != nil {
				f.ZScores[at] = zScore(in[column], f.Out[at], f.Deviations[at])
			}
			if s.bands != nil {
				s.stepBand(i, in[column], f, at)
			}
			at++
		}
	}
	return nil
}

func (s *Stage) stepBand(filter int, sample float32, f *stage.Frame, at int) {
	// An idle filter's output is NaN, and so are its bounds.
	lower, upper := f.Out[at], f.Out[at]
	if !math.IsNaN(float64(f.Out[at])) {
		lower, upper = s.rule.Step(&s.bands[filter], sample, f.Out[at])
	}
	if f.Lower != nil {
		f.Lower[at] = lower
	}
	if f.Upper != nil {
		f.Upper[at] = upper
	}
}

func zScore(sample, prediction, deviation float32) float32 {
	if sample-sample != 0 {
		return float32(math.NaN())
	}
	z := (float64(sample) - float64(prediction)) / max(float64(deviation), arbiter.Negligible)
	return float32(min(max(z, -arbiter.GreatestScore), arbiter.GreatestScore))
}

// Save writes a record for each filter's band.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	if s.bands == nil {
		return nil
	}
	widths := make([]float64, s.rule.horizon)
	for _, i := range part.Filters {
		b := &s.bands[i]
		for k := range widths {
			widths[k] = b.Width(k)
		}
		w.Begin(stage.Key{Scope: stage.OfFilter, Index: i})
		w.Floats(b.Age, b.Fast, b.Slow, b.Multiple)
		w.Floats(widths...)
		w.End()
	}
	return nil
}

// Load reads a band, and carries it over if it was kept for another coverage.
func (s *Stage) Load(r *stage.Record) error {
	if s.bands == nil {
		return nil
	}
	b := s.rule.New()
	r.Scalars(&b.Age, &b.Fast, &b.Slow, &b.Multiple)
	r.Floats(b.Widths)
	if r.Scope != stage.OfFilter || !b.IsSound() {
		r.Fail("has a band out of range")
		return nil
	}
	if r.Coverage != s.rule.coverage {
		s.rule.Adopt(&b)
	}
	s.bands[r.Index] = b
	return nil
}
