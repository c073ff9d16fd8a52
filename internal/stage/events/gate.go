package events

import "math"

// Sizes of a row, in spreads of its largest reference.
const (
	// An event begins above opening, which Gaussian noise passes once in 16,000 rows.
	opening = 4.0
	// Before an event is certain, the gate opens from this size on. Rows under it lie between events.
	hinting = 2.75
	// release is what a row leaves of the held size, which carries an event across a reference's passing through its level.
	release = 0.92
)

// A gate finds the events in the sizes of successive rows.
type gate struct {
	// open says that the row is in an event.
	open bool
	held float64
	// rows counts them all, and rising is the first since the held size was last ordinary.
	rows, rising int64
	// starts has the first row of each event to come, where an earlier pass has found them.
	starts []int64
	// opened is nil, or is told the first row of each event.
	opened func(start int64)
}

// ordinarySize is that of a row between events, which grows with the number of references. An event ends below it.
func ordinarySize(references int) float64 { return 1 + math.Log(float64(references))/3 }

// step takes the next row's size, and returns the share of the leak to remove.
func (g *gate) step(size, ordinary float64) float64 {
	if len(g.starts) > 0 && g.starts[0] == g.rows {
		g.open, g.starts = true, g.starts[1:]
	}
	g.rows++
	// The offset keeps the size from decaying into subnormal numbers, which are slow.
	g.held = max(size, release*g.held+1e-100)
	switch {
	case g.held < ordinary:
		g.open, g.rising = false, g.rows
	case size > opening && !g.open:
		if g.open = true; g.opened != nil {
			g.opened(g.rising)
		}
	}
	if g.open {
		return min(g.held-ordinary, 1)
	}
	return max(g.held-hinting, 0) / (opening - hinting)
}

// shut ends any event, as at a break in the recording.
func (g *gate) shut() { g.open, g.held, g.rising = false, 0, g.rows }
