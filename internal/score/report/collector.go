// Package report writes the score of a job as one self-contained HTML page, with the largest changes, traces,
// spectra and a learning curve for each channel. Its memory does not grow with the length of the job.
package report

import (
	"fmt"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/score/summary"
)

// Config describes the job and its recording.
type Config struct {
	summary.Config
	Units      []string // one a channel, or nil if unknown
	SampleRate float64  // in Hz, or 0 if unknown
}

// Collector gathers what the page shows. It scores the job too, so it takes the place of
// a summary.Scorer. It is not safe for concurrent use.
type Collector struct {
	config   Config
	scorer   *summary.Scorer
	rows     int
	segment  int // rows in the rings, in the excerpt and in one transform
	analyser *analyser
	finder   changeFinder
	channels []channel
}

// A pair holds something about the input, and the same about what the job left: the error
// of Predict and Identify, or the output of Cancel and Clean.
type pair[T any] struct {
	Before T `json:"before"`
	After  T `json:"after"`
}

type channel struct {
	recent   pair[[]float32] // rings of the last rows
	envelope summary.Timeline[extremes]
	spectra  pair[spectrum]
	changes  changes
}

// resolution returns the rows in a segment and the spans of an envelope, both powers of two, and the
// changes kept of a channel. They fall as channels grow, which keeps the page to a few megabytes.
func resolution(channels int) (segment, spans, changes int) {
	switch {
	case channels <= 256:
		return 1024, 512, 3
	case channels <= 1024:
		return 512, 128, 2
	}
	return 128, 64, 1
}

// New returns a Collector that has seen no rows.
func New(config Config) (*Collector, error) {
	scorer, err := summary.New(config.Config)
	if err != nil {
		return nil, err
	}
	n := len(config.Names)
	if config.Units != nil && len(config.Units) != n {
		return nil, fmt.Errorf("report: %d units for %d channels; give one a channel, or none", len(config.Units), n)
	}
	if !summary.Finite(config.SampleRate) || config.SampleRate < 0 {
		return nil, fmt.Errorf("report: sample rate is %v; give it in Hz, or 0 if it is unknown", config.SampleRate)
	}
	segment, spans, kept := resolution(n)
	c := &Collector{
		config:   config,
		scorer:   scorer,
		segment:  segment,
		analyser: newAnalyser(segment),
		finder:   changeFinder{job: config.Job},
		channels: make([]channel, n),
	}
	for i := range c.channels {
		c.channels[i] = channel{
			recent:   pair[[]float32]{make([]float32, segment), make([]float32, segment)},
			changes:  newChanges(kept),
			envelope: summary.NewTimeline[extremes](spans, 1),
			spectra:  pair[spectrum]{newSpectrum(segment), newSpectrum(segment)},
		}
	}
	return c, nil
}

// Add takes the next rows, as summary.Scorer.Add does.
func (c *Collector) Add(in, out []float32) error {
	if err := c.scorer.Add(in, out); err != nil {
		return err
	}
	for n := len(c.channels); len(in) > 0; {
		rows := min(len(in)/n, c.segment-c.rows%c.segment, storeRows)
		c.store(in, out, rows)
		in, out = in[rows*n:], out[rows*n:]
		c.rows += rows
		if c.rows%c.segment == 0 {
			c.closeSegment()
		}
	}
	return nil
}

// storeRows is few enough that rows read a channel at a time stay in the cache.
const storeRows = 32

// store puts rows in the rings. Padding is left out, so a series that has ended keeps its last rows.
func (c *Collector) store(in, out []float32, rows int) {
	n, at := len(c.channels), c.rows%c.segment
	isError := c.config.Job == bank.Predict || c.config.Job == bank.Identify
	for i := range c.channels {
		recent := c.channels[i].recent
		before, after := recent.Before[at:], recent.After[at:]
		for row := range c.config.RowsOf(i, c.rows+rows) - c.rows {
			v, w := in[row*n+i], out[row*n+i]
			if isError {
				w = v - w
			}
			before[row], after[row] = v, w
		}
	}
}

// MarkPassed is as summary.Scorer.MarkPassed.
func (c *Collector) MarkPassed(channel int, as summary.Status) { c.scorer.MarkPassed(channel, as) }

// Summary returns the score of the rows so far, as summary.Scorer.Summary does.
func (c *Collector) Summary(restarts []summary.Restarts) summary.Summary {
	return c.scorer.Summary(restarts)
}

// closeSegment takes what is needed from the rings before they are overwritten.
func (c *Collector) closeSegment() {
	start := c.rows - c.segment
	analysed := isAnalysed(start / c.segment)
	for i := range c.channels {
		ch, rows := &c.channels[i], c.config.RowsOf(i, c.rows)-start
		if rows <= 0 {
			continue
		}
		before, after := ch.recent.Before[:rows], ch.recent.After[:rows]
		extend(&ch.envelope, before, after)
		c.finder.add(&ch.changes, before, after, false)
		if analysed && rows == c.segment {
			c.analyser.add(&ch.spectra.Before, before, c.rows)
			c.analyser.add(&ch.spectra.After, after, c.rows)
		}
	}
}
