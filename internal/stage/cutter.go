package stage

import (
	"context"
	"fmt"
	"math"

	"github.com/rffbank/rffbank/internal/engine/room"
)

// Cutter steps a long frame a few rows at a time, so that it can stop between them.
type Cutter struct {
	// Rows is the most in a part, and Lookahead the most in its Next.
	Rows, Lookahead int

	// These are kept only so that a step need not allocate them.
	part    Frame
	lengths []int
	next    []float32
}

// Step gives step the parts of a frame in order, until ctx ends. It returns how many rows are done.
func (c *Cutter) Step(ctx context.Context, f *Frame, step func(*Frame) error) (done int, err error) {
	// The caller's memory must not outlive the call.
	defer func() { c.part = Frame{} }()
	for done < f.rows {
		if err := ctx.Err(); err != nil {
			return done, fmt.Errorf("stopped after %d of %d rows: %w", done, f.rows, err)
		}
		c.cut(f, done, min(done+c.Rows, f.rows))
		if err := step(&c.part); err != nil {
			return done, err
		}
		done += c.part.rows
	}
	return done, nil
}

// cut makes the part hold the rows from … to−1.
func (c *Cutter) cut(f *Frame, from, to int) {
	p := &c.part
	*p = *f
	p.rows, p.AfterBreak = to-from, f.AfterBreak && from == 0
	p.In, p.input, p.Damage = rowsOf(f.In, f.rows, from, to), rowsOf(f.input, f.rows, from, to), rowsOf(f.Damage, f.rows, from, to)
	for _, plane := range p.Planes() {
		*plane = rowsOf(*plane, f.rows, from, to)
	}
	if f.Lengths != nil {
		c.lengths = room.Resized(c.lengths, len(f.Lengths))
		for channel, n := range f.Lengths {
			c.lengths[channel] = min(max(n, from), to) - from
		}
		p.Lengths = c.lengths
	}
	if f.Next != nil {
		p.Next = c.following(f, to)
	}
}

// following returns the rows that come after the first so many.
func (c *Cutter) following(f *Frame, rows int) []float32 {
	channels := len(f.In) / f.rows
	if c.next == nil {
		c.next = make([]float32, c.Lookahead*channels)
	}
	n := copy(c.next, f.In[rows*channels:])
	for channel, length := range f.Lengths {
		for at := max(length-rows, 0)*channels + channel; at < n; at += channels {
			c.next[at] = float32(math.NaN())
		}
	}
	return c.next[:n+copy(c.next[n:], f.Next)]
}

// rowsOf returns the rows from … to−1 of values that are so many rows, or nil.
func rowsOf[T float32 | Mark](values []T, rows, from, to int) []T {
	width := len(values) / rows
	return values[from*width : to*width]
}
