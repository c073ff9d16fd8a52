package long

import (
	"cmp"
	"encoding/binary"

	"github.com/rffbank/rffbank/internal/fileio/spool"
	"github.com/rffbank/rffbank/recording/internal/clock"
)

// sorted holds a table series by series, in scratch space.
type sorted struct {
	// rows has the order of the series, and then a stream of samples for each. steps has a stream for each that was placed.
	rows, steps spool.Spool
	series      []sortedSeries
	// err is the first failure while placing. The first cursor reports it.
	err    error
	record []byte
}

type sortedSeries struct {
	rows   int64
	placed bool
	// times is the stream that TimeOf reads, and recent the last of them.
	times  *spool.Reader
	recent []string
}

func (s *sorted) close() {
	s.rows.Close()
	s.steps.Close()
}

// TimeOf implements format.Placeable.
func (t *Table) TimeOf(index int, row int64) clock.Time {
	s, series := t.sorted, &t.sorted.series[index]
	if row == 0 {
		series.times = s.rows.Reader(1 + index)
	}
	sample, err := readSample(series.times)
	s.err = cmp.Or(s.err, err)
	if row >= series.rows-clock.Recent {
		series.recent = append(series.recent, sample.Time)
	}
	if row == series.rows-1 {
		series.times = nil
	}
	time, _ := clock.Parse(sample.Time)
	return time
}

// Put implements format.Placeable.
func (t *Table) Put(index int, step int64) {
	s := t.sorted
	s.series[index].placed, s.record = true, binary.AppendVarint(s.record[:0], step)
	s.err = cmp.Or(s.err, s.steps.Write(index, s.record))
}

// LastTimes returns the last times of a series that has been placed.
func (t *Table) LastTimes(index int) []string { return t.sorted.series[index].recent }

// cursor is at one row of a series. After the last, its error is io.EOF.
type cursor struct {
	Sample
	step int64
	err  error

	rows *spool.Reader
	// steps is nil if each row is the next step.
	steps *spool.Reader
}

func (s *sorted) newCursor(index int) *cursor {
	c := &cursor{rows: s.rows.Reader(1 + index), step: -1, err: s.err}
	if s.series[index].placed {
		c.steps = s.steps.Reader(index)
	}
	c.advance()
	return c
}

func (c *cursor) advance() {
	if c.err == nil {
		c.Sample, c.err = readSample(c.rows)
	}
	if c.step++; c.err == nil && c.steps != nil {
		c.step, c.err = binary.ReadVarint(c.steps)
	}
}
