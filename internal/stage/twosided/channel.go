package twosided

const (
	windowRows = 4096
	// margin is the rows at each end of a window that only give context. It holds a modelled gap and the lags beyond it.
	margin = longestModelledGap + MaxLags
)

// A channel cuts its samples into overlapping windows, and keeps each window's edits until they are written.
// The cuts depend on the channel's own count of rows alone.
type channel struct {
	survey  survey
	samples []float32 // the latest ones, from the start of the next window
	edits   []edit    // in order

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
	if len(c.samples) == cap(c.samples) {
		c.decide(w)
	}
}

func (c *channel) decide(w *window) {
	start := c.taken - int64(len(c.samples))
	end := c.taken - margin
	if c.taken == c.survey.length {
		end = c.taken
	}
	for len(c.survey.bridges) > 0 && c.survey.bridges[0].to <= start {
		c.survey.bridges = c.survey.bridges[1:]
	}
	if w.load(c.samples, start, &c.survey) {
		w.repair()
		c.edits = w.appendEdits(c.edits, start, int(c.decided-start), int(end-start))
	}
	c.decided = end

	// The last window reaches further back, so as to be as long as the others.
	next := max(min(end-margin, c.survey.length-windowRows), start)
	kept := copy(c.samples, c.samples[next-start:])
	c.samples = c.samples[:kept]
}

// nextEdits counts the next rows as written, and returns their edits.
func (c *channel) nextEdits(rows int) []edit {
	c.written += int64(rows)
	n := 0
	for n < len(c.edits) && c.edits[n].row < c.written {
		n++
	}
	due := c.edits[:n]
	c.edits = c.edits[n:]
	return due
}
