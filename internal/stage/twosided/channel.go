package twosided

import (
	"math"
	"sort"
)

const (
	windowRows = 4096
	// modelLags is how many samples on each side the model reads.
	modelLags = 16
	// margin is the rows at each end of a window that only give context. It holds a modelled gap and the lags beyond it.
	margin = longestModelledGap + modelLags
)

// A channel cuts its samples into overlapping windows, and keeps each window's edits until they are written.
// The cuts depend on the channel's own count of rows alone, and no window reaches across a break.
type channel struct {
	survey     survey
	samples    []float32 // the latest ones, from the start of the next window
	due, edits []edit    // those of the rows that are being written, and the later ones, in order

	// Counts of rows: written ≤ decided ≤ taken.
	written, decided, taken int64
}

// An edit replaces an impulse, or with a score of 0 fills a gap.
type edit struct {
	row          int64
	value, score float32
}

// add takes the next sample, and repairs a window with w if that completes one.
func (c *channel) add(v float32, w *window) {
	if c.samples == nil {
		c.samples = make([]float32, 0, min(windowRows, c.survey.length))
	}
	c.samples = append(c.samples, v)
	c.taken++
	if len(c.samples) == windowRows || c.taken == c.survey.partEnds[0] {
		c.decide(w)
	}
}

func (c *channel) decide(w *window) {
	start := c.taken - int64(len(c.samples))
	end, partEnd := c.taken-margin, c.survey.partEnds[0]
	if c.taken == partEnd {
		end = partEnd
	}
	for len(c.survey.bridges) > 0 && c.survey.bridges[0].to <= start {
		c.survey.bridges = c.survey.bridges[1:]
	}
	if w.load(c.samples, start, &c.survey) {
		w.repair()
		c.edits = w.appendEdits(c.edits, start, int(c.decided-start), int(end-start))
	} else {
		for row := c.decided; row < end; row++ {
			c.edits = append(c.edits, edit{row: row, value: float32(math.NaN())})
		}
	}
	if c.decided = end; end == partEnd {
		c.samples, c.survey.partEnds = c.samples[:0], c.survey.partEnds[1:]
		return
	}

	// The last window reaches further back, so as to be as long as the others.
	next := max(min(end-margin, partEnd-windowRows), start)
	kept := copy(c.samples, c.samples[next-start:])
	c.samples = c.samples[:kept]
}

// advance counts the next rows as written, and makes their edits due.
func (c *channel) advance(rows int) {
	c.written += int64(rows)
	n := sort.Search(len(c.edits), func(i int) bool { return c.edits[i].row >= c.written })
	c.due, c.edits = c.edits[:n], c.edits[n:]
}
