package recording

import (
	"errors"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// stepper turns the rows of a wide or live table into steps of time, as they are read.
type stepper struct {
	*Reader
	// given counts the steps in the blocks so far.
	given int64

	// waiting is rows that have been placed, from the next on. advances has how many steps each is after the one before.
	waiting  format.Block
	next     int
	advances []int64
	// fault ends the rows that are waiting.
	fault error

	// tail is nil, or the skipped rows after the last step.
	tail  atomic.Pointer[Block]
	ended atomic.Bool
}

// read fills a block with the next steps.
func (s *stepper) read(b *Block) error {
	memory := b.Data[:0]
	if s.next == s.waiting.Rows && s.fault == nil {
		// As a rule each row is the next step, and the block needs no rearranging.
		b.held.Data = memory
		if s.fault = s.nextRows(&b.held); s.fault == nil && s.place(&b.held) {
			b.show()
			b.Start, s.given = s.given, s.given+int64(b.Rows)
			return nil
		}
		s.shape(&s.waiting, 0, false)
		s.waiting.Start, s.next = b.held.Start, 0
		if b.held.Rows > 0 {
			appendRows(&s.waiting, &b.held, 0, len(s.advances))
		}
	}

	b.held.Data, b.held.Start = b.spare, s.waiting.Start+int64(s.next)
	s.shape(&b.held, 0, false)
	b.show()
	b.Start, b.Data, b.absentSeries = s.given, memory, b.absentSeries[:0]
	for room := cap(memory) / b.Channels; b.Rows < room && (s.next < s.waiting.Rows || b.Rows == 0 && s.refill(room)); {
		s.take(b)
	}
	b.spare, s.given = b.held.Data, s.given+int64(b.Rows)
	if b.Rows > 0 {
		return nil
	}
	if s.ended.Store(errors.Is(s.fault, io.EOF)); b.held.Rows > 0 && s.ended.Load() {
		tail := *b
		*b = Block{Data: memory}
		s.tail.Store(&tail)
	}
	return s.fault
}

// refill reports whether more rows are waiting.
func (s *stepper) refill(rows int) bool {
	if s.fault != nil {
		return false
	}
	s.waiting.Data, s.next = room.Resized(s.waiting.Data, rows*s.waiting.Channels), 0
	if s.fault = s.nextRows(&s.waiting); s.fault == nil {
		s.place(&s.waiting)
		s.cutTo(&s.waiting, len(s.advances))
	}
	return s.waiting.Rows > 0
}

// take gives a block the next waiting row, or one of the absent steps before it.
func (s *stepper) take(b *Block) {
	w, row := &s.waiting, s.next
	advance := s.advances[row]
	if advance > 0 && len(w.Series) > 0 {
		b.absentSeries = append(b.absentSeries, w.Series[row])
	}
	switch {
	case advance > 1:
		for range b.Channels {
			b.Data = append(b.Data, float32(math.NaN()))
		}
		b.rowOf = append(b.rowOf, absent)
		b.Rows++
		s.advances[row]--
		return
	case advance == 1:
		b.Data = append(b.Data, w.Data[row*w.Channels:][:w.Channels]...)
		b.rowOf, b.stepOf = append(b.rowOf, int32(b.held.Rows)), append(b.stepOf, int32(b.Rows))
		b.Rows++
	case s.lines.Ahead && b.Rows == 0 && b.held.Rows > clock.Recent:
		// Nothing is written of these rows, and an overlap may be of any length.
		s.next++
		return
	default:
		b.stepOf = append(b.stepOf, int32(advance))
	}
	appendRows(&b.held, w, row, row+1)
	s.next++
}

// place sets the advances of some rows, up to any fault in their times. It reports whether each is the next step.
func (s *stepper) place(b *format.Block) (plain bool) {
	s.advances, s.fault = s.lines.Advance(s.advances[:0], b)
	return s.fault == nil && !slices.ContainsFunc(s.advances, func(advance int64) bool { return advance != 1 })
}

// tailAfter returns the rows that are left to write after so many steps, or nil.
func (s *stepper) tailAfter(steps int64) *Block {
	if s == nil {
		return nil
	}
	if tail := s.tail.Load(); tail != nil && tail.Start == steps {
		return tail
	}
	return nil
}
