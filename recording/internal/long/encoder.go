package long

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/rffbank/rffbank/internal/fileio/spool"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// Sink writes a long table in some format.
type Sink interface {
	Write(Sample) error
	// Flush follows each block of a live table, and the last row of any other.
	Flush() error
}

// NewEncoder writes a row for each of the source's rows in a written series, in the source's order.
func (t *Table) NewEncoder(out *format.Output, sink Sink) format.Encoder {
	out.KeepsTimes = true
	if out.Selected.Live {
		return liveEncoder{sink}
	}
	if out.Ahead {
		return aheadEncoder{t, out, sink}
	}
	return &sortedEncoder{table: t, out: out, sink: sink}
}

type liveEncoder struct{ sink Sink }

func (e liveEncoder) Encode(f *format.Frame) error {
	for row, series := range f.Block.Series {
		if err := e.sink.Write(Sample{Series: series, Time: f.Block.Time(row, 0), Value: f.Text(row, 0)}); err != nil {
			return err
		}
	}
	return e.sink.Flush()
}

func (e liveEncoder) Finish(int64) error { return nil }

// aheadEncoder writes rows that the source does not have, one series after another.
type aheadEncoder struct {
	table *Table
	out   *format.Output
	sink  Sink
}

func (e aheadEncoder) Encode(f *format.Frame) error {
	for column, channel := range e.out.Channels {
		for row := range f.Block.Rows {
			s := Sample{Series: e.table.series[channel.Index], Time: f.Block.Time(row, f.Columns[column]), Value: f.Text(row, column)}
			if err := e.sink.Write(s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e aheadEncoder) Finish(int64) error { return e.sink.Flush() }

// sortedEncoder gets its results series beside series, so they wait in scratch space until the end.
type sortedEncoder struct {
	table  *Table
	out    *format.Output
	sink   Sink
	record []byte
}

func (e *sortedEncoder) Encode(f *format.Frame) error {
	for column, channel := range e.out.Channels {
		for row := range int(min(int64(f.Block.Rows), channel.Length-f.Block.Start)) {
			e.record = spool.AppendText(e.record[:0], f.Text(row, column))
			if err := e.out.Scratch.Write(column, e.record); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *sortedEncoder) Finish(int64) error {
	series := make([]*answers, len(e.table.series))
	for column, channel := range e.out.Channels {
		series[channel.Index] = &answers{rows: e.table.sorted.newCursor(channel.Index), results: e.out.Scratch.Reader(column)}
	}
	order := e.table.sorted.rows.Reader(orderStream)
	for {
		index, err := binary.ReadUvarint(order)
		if errors.Is(err, io.EOF) {
			return e.sink.Flush()
		} else if err != nil {
			return err
		}
		if series[index] == nil {
			continue
		}
		s, err := series[index].next()
		if errors.Is(err, io.EOF) {
			series[index] = nil // the job stopped before this row
			continue
		} else if err != nil {
			return err
		}
		s.Series = e.table.series[index]
		if err := e.sink.Write(s); err != nil {
			return err
		}
	}
}

// answers pairs the rows of a series with the results of their steps.
type answers struct {
	rows    *cursor
	results *spool.Reader
	read    int64 // results
	last    Sample
}

// next gives a row that was skipped the result of the row before if it has the same time, and else none.
func (a *answers) next() (Sample, error) {
	defer a.rows.advance()
	if a.rows.step == format.Skipped && (a.read == 0 || a.rows.Time != a.last.Time) {
		return Sample{Time: a.rows.Time, Value: "NaN"}, a.rows.err
	}
	err := a.rows.err
	for a.last.Time = a.rows.Time; err == nil && a.read <= a.rows.step; a.read++ {
		a.last.Value, err = a.results.ReadText()
	}
	return a.last, err
}
