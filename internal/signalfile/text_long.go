package signalfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// orderStream is the spool stream that lists each row's series. Series i has stream 1+i.
const orderStream = 0

// longTable is a table of series, time and value, sorted into a stream for each series. Row n of
// a block is each series' nth row in the file; times are never compared.
type longTable struct {
	spool  spool
	header []string // of the columns below; nil if the file has none
	// The places of the columns in an output row, which keep the file's order. time may be noColumn.
	series      []int
	time, value int
	width       int
	// names has each series' cells in the series columns.
	names [][]string
}

func (s *source) openLong(rows *rowReader, shape *tableShape, roles tableRoles, style numberStyle) error {
	kept := slices.Concat(roles.series, roles.time, roles.values)
	slices.Sort(kept)
	t := &longTable{time: noColumn, value: slices.Index(kept, roles.values[0]), width: len(kept)}
	for _, column := range roles.series {
		t.series = append(t.series, slices.Index(kept, column))
	}
	if len(roles.time) > 0 {
		t.time = slices.Index(kept, roles.time[0])
	}
	if shape.header != nil {
		for _, column := range kept {
			t.header = append(t.header, shape.name(column))
		}
	}
	channels, err := t.sort(rows, shape, roles, style)
	if err != nil {
		t.spool.close()
		return err
	}
	for _, column := range roles.remarks {
		s.info.Notes = append(s.info.Notes, leftOut(shape.option(column)))
	}
	d := &longDecoder{table: t, channels: channels, streams: make([]*spoolReader, len(channels))}
	s.long, s.decoder, s.info.Long, s.unnamed = t, d, true, false
	s.info.Encoding += ", long"
	s.info.setChannels(channels)
	return nil
}

// sort reads the whole table into the spool, and returns its series in order of appearance.
func (t *longTable) sort(rows *rowReader, shape *tableShape, roles tableRoles, style numberStyle) ([]Channel, error) {
	var channels []Channel
	var record []byte
	indexOf, name := map[string]int{}, make([]string, len(roles.series))
	mixture := mixture{shape: shape, roles: roles}
	rows.emptyRows = "skip" // an empty row belongs to no series
	for {
		cells, err := rows.row()
		if errors.Is(err, io.EOF) && len(channels) > 0 {
			return channels, nil
		} else if err != nil {
			return nil, err
		}
		for i, column := range roles.series {
			name[i] = cells[column]
		}
		key := appearance(strings.Join(name, "\x00"))
		index, known := indexOf[key]
		if !known {
			if filled(name) == 0 {
				return nil, fmt.Errorf("line %d has no series name; fill it in on every row", rows.number)
			}
			if index = len(channels); index == maxChannels {
				return nil, fmt.Errorf("line %d: there are over %d series; check --series-column", rows.number, maxChannels)
			}
			parts := make([]string, len(name))
			for i, cell := range name {
				parts[i] = unprotect(strings.Clone(cell))
			}
			indexOf[strings.Clone(key)], t.names = index, append(t.names, parts)
			channels = append(channels, Channel{Index: index, Name: strings.Join(parts, "/")})
		}
		if err := mixture.check(channels[index], cells); err != nil {
			return nil, fmt.Errorf("line %d: %w", rows.number, err)
		}
		channels[index].Length++

		_, plain, err := style.read(cells[roles.values[0]])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", rows.number, err)
		}
		record = appendText(record[:0], plain)
		if t.time != noColumn {
			record = appendText(record, style.time(cells[roles.time[0]]))
		}
		if err := t.spool.write(1+index, record); err != nil {
			return nil, err
		}
		if err := t.spool.write(orderStream, binary.AppendUvarint(record[:0], uint64(index))); err != nil {
			return nil, err
		}
	}
}

// readSample returns the next value and time of a series' stream.
func (t *longTable) readSample(stream *spoolReader) (value, time string, err error) {
	if value, err = stream.readText(); err == nil && t.time != noColumn {
		time, err = stream.readText()
	}
	return value, time, err
}

type longDecoder struct {
	table    *longTable
	channels []Channel
	streams  []*spoolReader
}

func (d *longDecoder) decode(b *Block, pick *selection) (int, error) {
	clear(b.times)
	for column, index := range pick.indices {
		if d.streams[index] == nil {
			d.streams[index] = d.table.spool.reader(1 + index)
		}
		for row := range b.Rows {
			i := row*b.Channels + column
			if b.Start+int64(row) >= d.channels[index].Length {
				b.setCell(i, math.NaN(), "NaN")
				continue
			}
			value, time, err := d.table.readSample(d.streams[index])
			if err == nil {
				err = numberStyle{}.setCell(b, pick, row, column, value)
			}
			if err != nil {
				return 0, err
			}
			if b.timeWidth > 0 {
				b.times[i] = time
			}
		}
	}
	return b.Rows, nil
}

// longEncoder writes a row for each of the source's rows in a written series, in the source's order.
// The results come series beside series, so they wait in scratch space until the end.
type longEncoder struct {
	out    *output
	table  *tableWriter
	record []byte
}

func (e *longEncoder) encode(f *frame) error {
	for column, channel := range e.out.channels {
		for row := range int(min(int64(f.block.Rows), channel.Length-f.block.Start)) {
			e.record = appendText(e.record[:0], f.text(row, column))
			if f.block.timeWidth > 0 {
				e.record = appendText(e.record, f.block.Time(row, f.columns[column]))
			}
			if err := e.out.scratch.write(column, e.record); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *longEncoder) finish(int64) error {
	source := e.out.source.long
	results := make([]*spoolReader, len(e.out.source.info.Channels))
	for column, channel := range e.out.channels {
		results[channel.Index] = e.out.scratch.reader(column)
	}
	if source.header != nil {
		if err := e.table.writeText(source.header); err != nil {
			return err
		}
	}
	order, cells := source.spool.reader(orderStream), make([]string, source.width)
	for {
		index, err := binary.ReadUvarint(order)
		if errors.Is(err, io.EOF) {
			return e.table.flush()
		} else if err != nil {
			return err
		}
		if results[index] == nil {
			continue
		}
		value, time, err := source.readSample(results[index])
		if errors.Is(err, io.EOF) {
			continue // the job stopped before this row
		} else if err != nil {
			return err
		}
		for i, place := range source.series {
			cells[place] = protect(source.names[index][i])
		}
		cells[source.value] = value
		if source.time != noColumn {
			cells[source.time] = protect(time)
		}
		if err := e.table.write(cells); err != nil {
			return err
		}
	}
}
