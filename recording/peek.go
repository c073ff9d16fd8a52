package recording

import (
	"slices"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/place"
)

// peekRows is few, because a look at the first row often settles the matter.
const peekRows = 32

// peeked is rows that peek has read and Read has yet to give.
type peeked struct {
	blocks []*format.Block
	given  int // rows of the first block
}

// peek shows look the source's first rows, a few at a time, until it returns false or has seen the given number.
// Read then gives them as if they had not been touched, from a pipe too, and any fault that ended them.
// It must come before any Read.
func (r *Reader) peek(rows int, look func(*Block) (more bool)) {
	for next := 0; rows > 0; next++ {
		if next == len(r.peeked.blocks) {
			fresh := &format.Block{Data: r.NewBlock(min(rows, peekRows)).Data}
			if r.read(fresh, true) != nil {
				return
			}
			r.peeked.blocks = append(r.peeked.blocks, fresh)
		}
		b := Block{held: *r.peeked.blocks[next]}
		if r.offsets != nil {
			b.held.Data = slices.Clone(b.held.Data)
			r.takeOffsets(&b.held)
		}
		b.show()
		b.Rows = min(b.Rows, rows)
		b.Data, rows = b.Data[:b.Rows*b.Channels], rows-b.Rows
		if !look(&b) {
			return
		}
	}
}

// Preview shows look the first rows, as far as nobody is kept waiting for that. It must come before any Read.
func (r *Reader) Preview(look func(*Block)) {
	rows := max(mostPeekedValues/max(len(r.selected.Channels), leastPeekedWidth), 2*peekRows)
	if r.Piped() {
		if rows = place.HeadTimes; !r.source.Textual {
			return
		}
	}
	r.peek(rows, func(b *Block) bool {
		look(b)
		return true
	})
}

// replay fills b with as many of the peeked rows as it holds.
func (r *Reader) replay(b *format.Block) {
	p := &r.peeked
	b.Start = p.blocks[0].Start + int64(p.given)
	r.shape(b, 0, false)
	for room := cap(b.Data) / b.Channels; b.Rows < room && len(p.blocks) > 0; {
		from := p.blocks[0]
		rows := min(room-b.Rows, from.Rows-p.given)
		appendRows(b, from, p.given, p.given+rows)
		p.given += rows
		if p.given == from.Rows {
			p.blocks[0] = nil
			p.blocks, p.given = p.blocks[1:], 0
		}
		if r.selected.Live {
			break // A new series must begin a block.
		}
	}
}

// appendRows appends another block's rows from one up to another.
func appendRows(b, other *format.Block, from, to int) {
	b.Data = appendPart(b.Data, other.Data, other.Rows, from, to)
	b.Exact = appendPart(b.Exact, other.Exact, other.Rows, from, to)
	b.Integers = appendPart(b.Integers, other.Integers, other.Rows, from, to)
	b.Cells = appendPart(b.Cells, other.Cells, other.Rows, from, to)
	b.Absent = appendPart(b.Absent, other.Absent, other.Rows, from, to)
	b.Times = appendPart(b.Times, other.Times, other.Rows, from, to)
	b.Told = appendPart(b.Told, other.Told, other.Rows, from, to)
	b.Series = appendPart(b.Series, other.Series, other.Rows, from, to)
	b.Rows, b.Offsets = b.Rows+to-from, other.Offsets
}

func appendPart[T any](dst, values []T, rows, from, to int) []T {
	width := len(values) / rows
	return append(dst, values[from*width:to*width]...)
}
