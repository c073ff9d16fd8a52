package bands

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/stage"
)

// Stage judges the errors of the predictions that an earlier stage wrote. It fills a frame's z-scores and bounds.
type Stage struct {
	rule Rule
	// targets has the column of each filter's target in a frame's input.
	targets []int
	seasons []stage.Seasons
	// bands has one for each filter, or is nil with a coverage of 0.
	bands []Band
}

// New takes each filter's seasons, and the share of samples that a band is to hold, or 0 for no bands.
func New(targets []int, seasons []stage.Seasons, coverage float64, horizon int) *Stage {
	s := &Stage{targets: targets, seasons: seasons}
	if coverage > 0 {
		s.rule, s.bands = NewRule(coverage, horizon), make([]Band, len(targets))
		for i := range s.bands {
			s.Renew(i, nil)
		}
	}
	return s
}

// Renew implements stage.Renewer.
func (s *Stage) Renew(filter int, window []float32) {
	if s.bands != nil {
		s.bands[filter] = s.rule.New(spread(window, 1, 0))
		s.bands[filter].day = newDay(s.seasons[filter].Periods)
	}
}

// Calibrate has each band start as wide as its target's first rows.
func (s *Stage) Calibrate(first *stage.Frame) error {
	channels := len(first.In) / first.Rows()
	for i := range s.bands {
		kept := s.bands[i].day
		s.bands[i] = s.rule.New(spread(first.In, channels, s.targets[i]%channels))
		s.bands[i].day = kept
	}
	return nil
}

// spread is the mean distance of a column's samples from their mean, or NaN if there are none.
func spread(rows []float32, width, column int) float64 {
	mean := func(of func(float64) float64) float64 {
		sum, count := 0.0, 0.0
		for at := column; at < len(rows); at += width {
			if v := rows[at]; v-v == 0 {
				sum, count = sum+of(float64(v)), count+1
			}
		}
		return sum / count
	}
	centre := mean(func(v float64) float64 { return v })
	return mean(func(v float64) float64 { return math.Abs(v - centre) })
}

// Suggest implements stage.Seasonal.
func (s *Stage) Suggest(likely [][]int) {
	for i := range s.bands {
		if b := &s.bands[i]; b.day.period == 0 && !s.seasons[i].Bind {
			b.day = newDay(likely[s.targets[i]%len(likely)])
		}
	}
}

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
	for _, i := range part.Filters {
		b := &s.bands[i]
		inOrder := func(ring []float64) []float64 { return slices.Concat(ring[b.next:], ring[:b.next]) }
		w.Begin(stage.Key{Scope: stage.OfFilter, Index: i})
		w.Floats(b.Age, b.Fast, b.Slow, b.Multiple)
		w.Floats(inOrder(b.Widths)...)
		w.Floats(b.Doubt, b.Owed)
		w.Floats(inOrder(b.Past)...)
		w.Int(int64(b.day.period))
		w.Int(int64(b.day.phase))
		w.Floats(b.day.sizes...)
		w.End()
	}
	return nil
}

// Load reads a band, and carries it over if it was kept for another coverage.
func (s *Stage) Load(r *stage.Record) error {
	if s.bands == nil {
		return nil
	}
	b := s.rule.New(0)
	r.Scalars(&b.Age, &b.Fast, &b.Slow, &b.Multiple)
	r.Floats(b.Widths)
	if r.Scope == stage.OfFilter {
		b.day = newDay(s.seasons[r.Index].Periods)
	}
	// Bands have had the rest since format 3.
	if r.Format >= 3 {
		r.Scalars(&b.Doubt, &b.Owed)
		r.Floats(b.Past)
		b.day = readDay(r)
	}
	if r.Scope != stage.OfFilter || !b.isSound() {
		r.Fail("has a band out of range")
		return nil
	}
	if r.Coverage != s.rule.coverage {
		s.rule.adopt(&b)
	}
	s.bands[r.Index] = b
	return nil
}

func readDay(r *stage.Record) (d day) {
	d.period = int(r.Int(math.MaxInt32))
	d.phase = int(r.Int(int64(max(d.period-1, 0))))
	d.sizes = make([]float64, min(d.period, mostHours))
	if r.Floats(d.sizes); slices.ContainsFunc(d.sizes, func(size float64) bool { return size < leastHourSize/2 }) {
		r.Fail("has a band out of range")
	}
	return d
}
