package summary

import (
	"fmt"
	"math"
	"slices"
)

// Scorer accumulates the score of a job. Its result does not depend on how rows are split into blocks.
// It is not safe for concurrent use.
type Scorer struct {
	config Config
	rows   int

	windowStart, windowEnd int
	ordinary               []ordinary
	exceptions             []exceptions
	channels               []channel

	// Variances are summed about the previous window's means, which are also what an impulse
	// stands out from. They stay zero where an error is a difference from the input.
	inCentre, outCentre []float32
	past                []pastRow // for Predict, a ring of the last Horizon rows
	oldest              int       // in past
	found               []int     // for Predict, the channels with an impulse in this row
	unvaried            []int     // the channels that have shown at most one value
}

// channel is what outlasts a window.
type channel struct {
	timeline                  Timeline[span]
	first                     float32
	started, varied           bool
	impulses, missing, filled int
}

// New returns a Scorer that has seen no rows.
func New(config Config) (*Scorer, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	config.Horizon = max(config.Horizon, 1)
	n := len(config.Names)
	s := &Scorer{
		config:     config,
		windowEnd:  firstWindow,
		ordinary:   make([]ordinary, n),
		exceptions: make([]exceptions, n),
		channels:   make([]channel, n),
		inCentre:   make([]float32, n),
		outCentre:  make([]float32, n),
		unvaried:   make([]int, n),
	}
	for c := range n {
		s.channels[c].timeline = NewTimeline[span](maxSpans, firstWindow)
		s.ordinary[c].limit = math.SmallestNonzeroFloat32
		s.unvaried[c] = c
	}
	return s, nil
}

// Add scores the next rows. in and out are samples × channels, aligned so that out[i] is the job's
// answer for in[i]. A value that is not finite is missing.
func (s *Scorer) Add(in, out []float32) error {
	n := len(s.channels)
	if len(in) != len(out) || len(in)%n != 0 {
		return fmt.Errorf("summary: a block has %d input and %d output values; both must be the same multiple of the %d channels",
			len(in), len(out), n)
	}
	for ; len(in) > 0; in, out = in[n:], out[n:] {
		if len(s.unvaried) > 0 {
			s.watchUnvaried(in, out)
		}
		switch s.config.Job {
		case Predict:
			s.addPrediction(in[:n], out)
		case Cancel:
			s.addVariances(in, out, s.outCentre)
		case Identify:
			s.addVariances(in, out, in)
		case Clean:
			s.addRepairs(in[:n], out)
		}
		if s.rows++; s.rows == s.windowEnd {
			s.closeWindows()
		}
	}
	return nil
}

func (s *Scorer) watchUnvaried(in, out []float32) {
	s.unvaried = slices.DeleteFunc(s.unvaried, func(c int) bool {
		ch := &s.channels[c]
		if !Finite(in[c]) || s.isPadding(c) {
			return false
		}
		if !ch.started {
			ch.started, ch.first = true, in[c]
			s.centreOn(c, in[c], out[c])
		}
		ch.varied = in[c] != ch.first
		return ch.varied
	})
}

func (s *Scorer) centreOn(c int, in, out float32) {
	if s.config.Job != Predict {
		s.inCentre[c] = in
	}
	if s.config.Job == Cancel && Finite(out) {
		s.outCentre[c] = out
	}
}

func (s *Scorer) isPadding(c int) bool { return s.config.RowsOf(c, s.rows+1) <= s.rows }

// openWindow returns the score and the number of channel c's rows that are not yet on its timeline.
func (s *Scorer) openWindow(c int) (span, int) {
	rows := max(s.config.RowsOf(c, s.rows)-s.windowStart, 0)
	e := &s.exceptions[c]
	if s.config.Job == Clean {
		return span{replaced: e.replaced}, rows
	}
	return span{
		kept:  s.ordinary[c].tally(rows-e.unscored-e.asideCount, s.inCentre[c], s.outCentre[c]),
		aside: e.aside.tally(e.asideCount, s.inCentre[c], s.outCentre[c]),
	}, rows
}

// spans returns all of channel c's rows so far, in spans of a width.
func (s *Scorer) spans(c int) (spans []span, width int) {
	timeline := s.channels[c].timeline.Clone()
	timeline.Add(s.openWindow(c))
	return timeline.Spans(), timeline.Width()
}

// rescaled reports whether so much of a window was beyond the limit that the signal has grown,
// or only just begun, rather than been hit by impulses.
func (s span) rescaled() bool { return s.aside.n > s.kept.n/2 }

func (s *Scorer) closeWindows() {
	width := firstWindow
	for c := range s.channels {
		window, rows := s.openWindow(c)
		if rows == 0 {
			continue
		}
		ch, w, e := &s.channels[c], &s.ordinary[c], &s.exceptions[c]
		ch.timeline.Add(window, rows)
		width = max(width, ch.timeline.Width())
		ch.missing += e.missing
		ch.filled += e.filled

		typical := window.kept
		if window.rescaled() {
			typical = window.raw()
			w.limit = max(impulseFactor*(w.beforeAbs+e.aside.beforeAbs)/typical.n, math.SmallestNonzeroFloat32)
		} else if typical.n > 0 {
			ch.impulses += e.impulses
			w.limit = nextLimit(w.limit, w.beforeAbs/typical.n)
		}
		if typical.n > 0 {
			s.centreOn(c, float32(typical.before.mean), float32(typical.after.mean))
		}
		w.sums, *e = sums{}, exceptions{}
	}
	s.windowStart, s.windowEnd = s.rows, s.rows+min(width, longestWindow)
}

// Finite reports whether a sample is present: neither NaN nor infinite.
func Finite[F float32 | float64](v F) bool { return v*0 == 0 }
