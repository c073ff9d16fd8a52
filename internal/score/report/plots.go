package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/rffbank/rffbank/bank"
)

// plots is what the page draws for one channel.
type plots struct {
	Excerpt       pair[packed]    `json:"excerpt"`  // the last rows
	Envelope      pair[packed]    `json:"envelope"` // low, high, low, high, …
	EnvelopeWidth int             `json:"envelopeWidth"`
	Spectrum      pair[packed]    `json:"spectrum"` // dB
	Curve         pair[packed]    `json:"curve"`    // RMS errors in dB; for Clean, After is the percentage replaced
	CurveWidth    int             `json:"curveWidth"`
	Changes       []plottedChange `json:"changes,omitempty"` // largest first
	Deviation     float64         `json:"deviation"`         // the input's mean absolute one
}

type plottedChange struct {
	Row     int          `json:"row"`
	Size    float64      `json:"size"`
	Offset  float64      `json:"offset,omitempty"`
	First   int          `json:"first"`
	Excerpt pair[packed] `json:"excerpt"`
}

// plots leaves the Collector as it was, although the rows of an unfinished segment are included.
func (c *Collector) plots(i int) *plots {
	ch, rows := &c.channels[i], c.config.RowsOf(i, c.rows)
	var p plots

	excerpt := func(ring []float32, sum spectrum) (trace, density packed) {
		last := slices.Concat(ring[rows%c.segment:], ring[:rows%c.segment])[max(c.segment-rows, 0):]
		if rows%c.segment != 0 {
			sum.power = slices.Clone(sum.power)
			c.analyser.add(&sum, last, rows)
		}
		return packSamples(last), pack(sum.decibels(cmp.Or(c.config.SampleRate, 1)), 1)
	}
	p.Excerpt.Before, p.Spectrum.Before = excerpt(ch.recent.Before, ch.spectra.Before)
	p.Excerpt.After, p.Spectrum.After = excerpt(ch.recent.After, ch.spectra.After)

	envelope, pending := ch.envelope.Clone(), c.pendingRows(i)
	extend(&envelope, ch.recent.Before[:pending], ch.recent.After[:pending])
	var before, after []float64
	for _, span := range envelope.Spans() {
		before, after = span.Before.appendTo(before), span.After.appendTo(after)
	}
	p.Envelope, p.EnvelopeWidth = pair[packed]{pack(before, 1), pack(after, 1)}, envelope.Width()

	changes := c.allChanges(i)
	p.Deviation = changes.deviation()
	for _, e := range changes.found() {
		excerpt := pair[packed]{packSamples(e.excerpt.Before), packSamples(e.excerpt.After)}
		p.Changes = append(p.Changes, plottedChange{Row: e.row, Size: e.size, Offset: e.offset, First: e.first, Excerpt: excerpt})
	}

	curve := c.scorer.Curve(i)
	p.Curve, p.CurveWidth = pair[packed]{packDecibels(curve.Before), packDecibels(curve.After)}, curve.Width
	if c.config.Job == bank.Clean {
		p.Curve.After = pack(curve.ReplacedPercent, 1)
	}
	return &p
}

// pendingRows returns how many rows channel i has in the unfinished segment.
func (c *Collector) pendingRows(i int) int {
	return max(c.config.RowsOf(i, c.rows)-c.rows/c.segment*c.segment, 0)
}

// allChanges returns channel i's changes as they would be if the run ended here.
func (c *Collector) allChanges(i int) *changes {
	ch, pending := &c.channels[i], c.pendingRows(i)
	all := ch.changes.clone()
	c.finder.add(&all, ch.recent.Before[:pending], ch.recent.After[:pending], true)
	return &all
}

func packSamples(samples []float32) packed {
	values := make([]float64, len(samples))
	for i, v := range samples {
		values[i] = float64(v)
	}
	return pack(values, 2)
}

func packDecibels(rms []float64) packed {
	db := make([]float64, len(rms))
	for i, v := range rms {
		db[i] = 20 * math.Log10(v)
	}
	return pack(db, 1)
}
