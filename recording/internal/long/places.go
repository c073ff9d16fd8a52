package long

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/spool"
	"github.com/rffbank/rffbank/recording/internal/clock"
)

// sorted holds a table series by series, in scratch space.
type sorted struct {
	// rows has the order of the series, and then a stream of samples for each. times has a stream of their
	// times as numbers, and steps one for each series that was placed.
	rows, times, steps spool.Spool
	series             []sortedSeries
	// err is the first failure while placing. The first cursor reports it.
	err    error
	record []byte
}

type sortedSeries struct {
	placed bool
	// times is the stream that TimeOf reads, and recent has the last of them as text.
	times  *spool.Reader
	recent []string
}

func (s *sorted) close() {
	s.rows.Close()
	s.times.Close()
	s.steps.Close()
}

// timeBytes hold a clock.Time: its readings, its offset and its kind.
const timeBytes = 8 + 8 + 4 + 1

// add takes the next row.
func (s *sorted) add(row Sample, t clock.Time) error {
	index := row.Series.Index
	if index == len(s.series) {
		s.series = append(s.series, sortedSeries{})
	}
	series := &s.series[index]
	if len(series.recent) == 2*clock.Recent {
		series.recent = slices.Delete(series.recent, 0, clock.Recent)
	}
	series.recent = append(series.recent, row.Time)

	s.record = s.record[:0]
	for _, v := range t.Readings {
		s.record = binary.LittleEndian.AppendUint64(s.record, math.Float64bits(v))
	}
	s.record = append(binary.LittleEndian.AppendUint32(s.record, uint32(t.Offset)), byte(t.Kind))
	s.record = binary.AppendUvarint(s.record, uint64(index))
	order := len(s.record)
	s.record = appendSample(s.record, row.Value, row.Time)
	return cmp.Or(s.times.Write(index, s.record[:timeBytes]), s.rows.Write(orderStream, s.record[timeBytes:order]), s.rows.Write(1+index, s.record[order:]))
}

// ReadTimes implements format.Placeable.
func (t *Table) ReadTimes(times []clock.Time, index int, row int64) {
	s, series := t.sorted, &t.sorted.series[index]
	if row == 0 {
		series.times = s.times.Reader(index)
	}
	p := s.record[:timeBytes]
	reading := func(at int) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(p[at:])) }
	for i := range times {
		_, err := io.ReadFull(series.times, p)
		s.err = cmp.Or(s.err, err)
		times[i] = clock.Time{Readings: [2]float64{reading(0), reading(8)}, Offset: int32(binary.LittleEndian.Uint32(p[16:])), Kind: clock.Kind(p[20])}
	}
}

// Put implements format.Placeable.
func (t *Table) Put(index int, step int64) {
	s := t.sorted
	s.series[index].placed, s.record = true, binary.AppendVarint(s.record[:0], step)
	s.err = cmp.Or(s.err, s.steps.Write(index, s.record))
}

// lastTimes returns the last times of a series.
func (t *Table) lastTimes(index int) []string {
	recent := t.sorted.series[index].recent
	return recent[max(len(recent)-clock.Recent, 0):]
}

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
