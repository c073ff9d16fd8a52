package job

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

// padding fits the input's frames to a bank that has more channels, and perhaps more filters. Those come last.
type padding struct {
	// columns and written are the widths of the input and of the output, and channels and filters are the bank's.
	columns, written, channels, filters int
	// idle says that time stands still for an absent channel. Otherwise it is one long gap.
	idle bool
	wide stage.Frame
}

func newPadding(c *bank.Config, columns, written int) padding {
	readsOthers := func(f bank.Filter) bool { return len(f.Inputs)+len(f.Taps) > 0 }
	return padding{
		columns: columns, written: written, channels: c.Channels, filters: len(c.Filters),
		idle: !c.Array && !slices.ContainsFunc(c.Filters, readsOthers),
	}
}

// widen returns a frame as the bank takes it, which is good until the next call.
func (p *padding) widen(f *stage.Frame) *stage.Frame {
	if p.channels == p.columns {
		return f
	}
	old := p.wide
	p.wide = *f
	w := &p.wide
	w.In, w.Next, w.Lengths = p.pad(old.In, f.In), p.pad(old.Next, f.Next), nil
	for k, plane := range w.Planes() {
		if *plane != nil {
			*plane = room.Resized(*old.Planes()[k], f.Rows()*p.filters)
		}
	}
	if f.Damage != nil {
		w.Damage = room.Resized(old.Damage, f.Rows()*p.filters)
	}
	if p.idle {
		w.Lengths = room.Resized(old.Lengths, p.channels)
		clear(w.Lengths)
		for c := range p.columns {
			w.Lengths[c] = f.Length(c)
		}
	}
	return w
}

// pad returns rows with missing samples for the absent channels, in the memory of room. Only nil gives nil.
func (p *padding) pad(room, rows []float32) []float32 {
	if rows == nil {
		return nil
	}
	room = slices.Grow(room[:0], 1+len(rows)/p.columns*p.channels)
	for row := range slices.Chunk(rows, p.columns) {
		room = append(room, row...)
		for range p.channels - p.columns {
			room = append(room, float32(math.NaN()))
		}
	}
	return room
}

// narrow gives a frame what the bank made of its wide form.
func (p *padding) narrow(f, wide *stage.Frame) {
	if p.channels == p.columns {
		*f = *wide
		return
	}
	for k, plane := range f.Planes() {
		*plane = firstColumns((*plane)[:0], *wide.Planes()[k], p.filters, p.written)
	}
	f.Damage = firstColumns(f.Damage[:0], wide.Damage, p.filters, p.written)
}

// firstColumns appends the first n values of each row of some width.
func firstColumns[T float32 | stage.Mark](to, rows []T, width, n int) []T {
	for row := range slices.Chunk(rows, width) {
		to = append(to, row[:n]...)
	}
	return to
}
