package long

import (
	"errors"
	"fmt"
	"io"

	"github.com/rffbank/rffbank/internal/fileio/spool"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// orderStream is the spool stream that lists each row's series. Series i has stream 1+i.
const orderStream = 0

// sort reads the whole table into the spool. Its series are the channels, in order of appearance.
func (t *Table) sort(source *format.Source) error {
	var channels []format.Channel
	for {
		s, err := t.next(true)
		if errors.Is(err, format.ErrCutOff) && channels != nil {
			source.Warn(fmt.Sprintf("%v; the rows before that are read", err))
			break
		}
		if errors.Is(err, io.EOF) && channels != nil {
			break
		}
		if err != nil {
			return err
		}
		index := s.Series.Index
		if index == len(channels) {
			channels = append(channels, format.Channel{Index: index, Name: s.Series.Name})
		}
		channels[index].Length++
		if err := t.sorted.add(s, t.checks.parsed); err != nil {
			return err
		}
	}
	source.Info.Warnings = append(source.Info.Warnings, t.checks.warnings()...)
	if len(t.roles.Time) > 0 {
		source.LastTimes = t.lastTimes
	}
	source.Decoder = &sortedDecoder{Table: t, cursors: make([]*cursor, len(channels))}
	format.SetChannels(&source.Info, channels)
	return t.checks.conclude()
}

func appendSample(record []byte, value, time string) []byte {
	return spool.AppendText(spool.AppendText(record, value), time)
}

func readSample(stream *spool.Reader) (s Sample, err error) {
	if s.Value, err = stream.ReadText(); err == nil {
		s.Time, err = stream.ReadText()
	}
	return s, err
}

type sortedDecoder struct {
	*Table
	cursors []*cursor
}

func (d *sortedDecoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	// Where a series has no row, its sample is missing.
	b.Blank()
	for column, index := range chosen.Indices {
		if d.cursors[index] == nil {
			d.cursors[index] = d.sorted.newCursor(index)
		}
		c := d.cursors[index]
		for ; c.err == nil && c.step < b.Start+int64(b.Rows); c.advance() {
			if c.step == format.Skipped {
				continue
			}
			row := int(c.step - b.Start)
			if err := b.SetText(row, column, c.Value, cell.Style{}, chosen); err != nil {
				return 0, err
			}
			if b.TimeWidth > 0 {
				b.Times[row*b.Channels+column] = c.Time
			}
		}
		if c.err != nil && !errors.Is(c.err, io.EOF) {
			return 0, c.err
		}
	}
	return b.Rows, nil
}
