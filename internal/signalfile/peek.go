package signalfile

import (
	"errors"
	"io"
)

// peekRows is few, because a look at the first row often settles the matter.
const peekRows = 32

// peeked is rows that Peek has read and Read has yet to give.
type peeked struct {
	blocks []*Block
	given  int  // rows of the first block
	ended  bool // the input has no more
}

// Peek shows look the first rows, a few at a time, until it returns false or has seen the given number.
// Read then gives them as if they had not been touched, from a pipe too. It must come before any Read.
func (r *Reader) Peek(rows int, look func(*Block) (more bool)) error {
	for more := true; more && rows > 0; {
		b := r.NewBlock(min(rows, peekRows))
		err := r.readInput(b)
		if errors.Is(err, io.EOF) {
			r.peeked.ended = true
			return nil
		}
		if err != nil {
			return err
		}
		r.peeked.blocks = append(r.peeked.blocks, b)
		rows -= b.Rows
		more = look(b)
	}
	return nil
}

// replay fills b with as many of the peeked rows as it holds.
func (r *Reader) replay(b *Block) {
	p := &r.peeked
	b.Start = p.blocks[0].Start + int64(p.given)
	r.describe(b)
	r.shape(b, 0)
	for room := cap(b.Data) / b.Channels; b.Rows < room && len(p.blocks) > 0; {
		from := p.blocks[0]
		rows := min(room-b.Rows, from.Rows-p.given)
		b.appendRows(from, p.given, p.given+rows)
		p.given += rows
		if p.given == from.Rows {
			p.blocks[0] = nil
			p.blocks, p.given = p.blocks[1:], 0
		}
	}
}

// appendRows appends another block's rows from one up to another.
func (b *Block) appendRows(other *Block, from, to int) {
	b.Data = appendPart(b.Data, other.Data, other.Rows, from, to)
	b.exact = appendPart(b.exact, other.exact, other.Rows, from, to)
	b.integers = appendPart(b.integers, other.integers, other.Rows, from, to)
	b.cells = appendPart(b.cells, other.cells, other.Rows, from, to)
	b.times = appendPart(b.times, other.times, other.Rows, from, to)
	b.Rows += to - from
}

func appendPart[T any](dst, values []T, rows, from, to int) []T {
	width := len(values) / rows
	return append(dst, values[from*width:to*width]...)
}
