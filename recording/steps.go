package recording

import (
	"errors"
	"io"
	"math"
	"sync/atomic"

	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// stepper turns the rows of a wide or live table into steps of time, as they are read.
type stepper struct {
	*Reader
	placing Placing
	// given counts the steps in the blocks so far.
	given int64

	// waiting is rows that have been placed, from the next on. advances has how many steps each is after the one before.
	waiting  format.Block
	next     int
	advances []int64
	// fault ends the rows that are waiting.
	fault error

	// seams is nil unless the table is wide, and may hold several series.
	seams *seams
	// heads has the first times of each series of a live table, until they show its grid.
	heads [][]clock.Time
	// tail is nil, or the skipped rows after the last step.
	tail  atomic.Pointer[Block]
	ended atomic.Bool
}

// placeRows starts a stepper.
func (r *Reader) placeRows(p Placing) error {
	r.steps = &stepper{Reader: r, placing: p}
	if r.selected.Live {
		return nil
	}
	if r.options.Table.Series != "none" {
		r.steps.seams = &seams{}
	}
	// A short table's steps are counted beforehand, since the rows that calibrate a bank are cut to its length.
	const shortRows = 4096
	rows := headTimes
	if r.rows != Unknown && r.rows <= shortRows {
		rows = shortRows
	}
	var times []clock.Time
	if timeAt := r.source.TimeAt; timeAt != nil {
		for row := range min(int64(rows), r.rows) {
			times = append(times, timeAt(row))
		}
	} else {
		r.peek(rows, func(b *Block) bool {
			times = append(times, b.held.Told...)
			return true
		})
	}
	head, names := times[:min(len(times), headTimes)], format.Names(r.selected.Channels)
	line, err := r.newLine(head, r.recall(p, head, names), names...)
	r.lines.all, r.lines.shared = []timeline{line}, true
	for _, t := range times {
		_, _ = line.place(t) // on a copy, and Read comes to any fault in its turn
	}
	seasons := line.Seasons()
	for i := range r.selected.Channels {
		r.selected.Channels[i].Seasons = seasons
	}
	if int64(len(times)) == r.rows && line.steps > 0 {
		r.selected.Rows = line.steps
	}
	return err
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
	s.waiting.Data, s.next = format.Resized(s.waiting.Data, rows*s.waiting.Channels), 0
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
	case s.placing.Ahead && b.Rows == 0 && b.held.Rows > clock.Recent:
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
// A skipped row has repeated or stale in place of its advance.
func (s *stepper) place(b *format.Block) (plain bool) {
	s.lines.Lock()
	defer s.lines.Unlock()
	s.advances, plain = s.advances[:0], true
	for row, t := range b.Told {
		line, series, err := &timeline{}, "", error(nil)
		if len(b.Series) > 0 {
			series = b.Series[row].Name
			line, err = s.lineOfSeries(b.Series[row], t)
		} else {
			line = &s.lines.all[0]
		}
		if err != nil {
			s.fault = err
			return false
		}
		before := line.steps
		if _, err = line.place(t); err == nil && s.seams != nil {
			err = s.seams.see(&line.Line, t, b.Data[row*b.Channels:][:b.Channels], s.selected.Channels)
		}
		if err != nil {
			s.fault = orderFault(err, b.Start+int64(row), series)
			return false
		}
		advance := line.steps - before
		if advance == 0 && t == line.Last && line.steps > 0 {
			advance = repeated
		} else if advance == 0 {
			advance = stale
		}
		s.advances, plain = append(s.advances, advance), plain && advance == 1
	}
	return plain
}

// lineOfSeries returns the line of a live table's series, whose next time is given. Nobody waits for a series' first rows,
// so unless it goes on from an earlier run they are taken as they come, until they show its grid.
func (s *stepper) lineOfSeries(series *format.Series, t clock.Time) (*timeline, error) {
	const enoughTimes = 16
	if series.Index == len(s.lines.all) {
		line, err := s.newLine([]clock.Time{t}, s.placing, series.Name)
		if err != nil {
			return nil, err
		}
		s.lines.all, s.heads = append(s.lines.all, line), append(s.heads, make([]clock.Time, 0, 1))
	}
	line, head := &s.lines.all[series.Index], &s.heads[series.Index]
	if line.Even || *head == nil {
		return line, nil
	}
	if *head = append(*head, t); len(*head) == enoughTimes {
		line.Settle(*head)
		*head = nil
	}
	return line, nil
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
