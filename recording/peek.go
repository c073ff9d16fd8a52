package recording

import "github.com/rffbank/rffbank/recording/internal/format"

// peekRows is few, because a look at the first row often settles the matter.
const peekRows = 32

// peeked is rows that Peek has read and Read has yet to give.
type peeked struct {
	blocks []*format.Block
	given  int // rows of the first block
}

// Peek shows look the first rows, a few at a time, until it returns false or has seen the given number.
// Read then gives them as if they had not been touched, from a pipe too, and any fault that ended them.
// It must come before any Read.
func (r *Reader) Peek(rows int, look func(*Block) (more bool)) {
	for more := true; more && rows > 0; {
		b := r.NewBlock(min(rows, peekRows))
		b.held.Data = b.Data
		if r.read(&b.held) != nil {
			return
		}
		b.show()
		r.peeked.blocks = append(r.peeked.blocks, &b.held)
		rows -= b.Rows
		more = look(b)
	}
}

// replay fills b with as many of the peeked rows as it holds.
func (r *Reader) replay(b *format.Block) {
	p := &r.peeked
	b.Start = p.blocks[0].Start + int64(p.given)
	r.shape(b, 0)
	for room := cap(b.Data) / b.Channels; b.Rows < room && len(p.blocks) > 0; {
		from := p.blocks[0]
		rows := min(room-b.Rows, from.Rows-p.given)
		appendRows(b, from, p.given, p.given+rows)
		p.given += rows
		if p.given == from.Rows {
			p.blocks[0] = nil
			p.blocks, p.given = p.blocks[1:], 0
		}
	}
}

// appendRows appends another block's rows from one up to another.
func appendRows(b, other *format.Block, from, to int) {
	b.Data = appendPart(b.Data, other.Data, other.Rows, from, to)
	b.Exact = appendPart(b.Exact, other.Exact, other.Rows, from, to)
	b.Integers = appendPart(b.Integers, other.Integers, other.Rows, from, to)
	b.Cells = appendPart(b.Cells, other.Cells, other.Rows, from, to)
	b.Times = appendPart(b.Times, other.Times, other.Rows, from, to)
	b.Series = appendPart(b.Series, other.Series, other.Rows, from, to)
	b.Rows += to - from
}

func appendPart[T any](dst, values []T, rows, from, to int) []T {
	width := len(values) / rows
	return append(dst, values[from*width:to*width]...)
}
