package parquet

import (
	"cmp"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/long"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

func create(out *format.Output) (format.Encoder, error) {
	out.KeepsTimes = true
	t := &table{out: out}
	if source, ok := out.Source.Decoder.(interface{ origin() *file }); ok {
		t.source = source.origin()
	}
	if rows := long.Of(out); rows != nil {
		return rows.NewEncoder(out, newLongSink(t, rows.Layout)), nil
	}

	e := &wideEncoder{table: t}
	for i, name := range out.TimeNames() {
		c := column{name: name}
		switch {
		case t.source != nil && i < len(t.source.roles.Time):
			c = t.source.columns[t.source.roles.Time[i]]
		case out.Source.TimeWidth == 0:
			c = floatColumn(sample.Float64) // seconds from the rate
			c.name = name
		}
		t.carry(c)
	}
	for i, channel := range out.Channels {
		c := t.columnOfResults(channel)
		if out.Classes != nil {
			c = columnFor(out.Classes[i])
		}
		c.name, c.field = format.Heading(channel), ""
		t.fields = append(t.fields, field{column: c})
	}
	return e, nil
}

// columnOfResults is float32, unless the source's own values are to be kept and need another type.
func (t *table) columnOfResults(channel format.Channel) column {
	stored := t.out.Source.Stored
	if t.source != nil && !t.out.Foreign && !t.out.Selected.Long {
		stored = cmp.Or(t.source.columns[t.source.roles.Values[channel.Index]].stored, stored)
	}
	switch {
	case t.out.Wide && (!t.out.Exact || t.out.Foreign):
		return floatColumn(sample.Float64)
	case !t.out.Exact || t.out.Foreign:
		return floatColumn(sample.Float32)
	case (stored.Kind == sample.Signed || stored.Kind == sample.Unsigned) && stored.Size != 3:
		return integerColumn(8*stored.Size, stored.Kind == sample.Signed)
	}
	return floatColumn(stored.LosslessFloat())
}

type wideEncoder struct {
	*table
	times []string
}

func (e *wideEncoder) Encode(f *format.Frame) error {
	for row := range f.Block.Rows {
		e.times = f.Block.AppendTimes(e.times[:0], row)
		for i, time := range e.times {
			e.fields[i].texts = append(e.fields[i].texts, time)
		}
		for column := range f.Columns {
			field := &e.fields[len(e.times)+column]
			if f.Classes != nil {
				field.texts = append(field.texts, f.Label(row, column))
			} else {
				field.values = append(field.values, field.result(f, row, column, &e.out.Losses[column]))
			}
		}
		if err := e.endRow(); err != nil {
			return err
		}
	}
	return nil
}

// result returns a null for a gap.
func (c *column) result(f *format.Frame, row, column int, loss *sample.Loss) parquet.Value {
	v, kept := f.Number(row, column)
	if math.IsNaN(v) {
		return parquet.NullValue()
	}
	if kept && c.stored.IsInteger64() {
		// Only the text has all the digits.
		if exact, err := c.parse(f.Text(row, column)); err == nil {
			return exact
		}
	}
	return valueOf(c.stored, c.stored.Bits(v, loss))
}

func (e *wideEncoder) Finish(int64) error { return e.Flush() }

type longSink struct {
	*table
	layout long.Layout
	cells  []string
}

func newLongSink(t *table, layout long.Layout) *longSink {
	for place, at := range layout.Columns {
		c := textColumn()
		switch {
		case place == layout.Value:
			c = floatColumn(t.columnOfResults(format.Channel{}).stored.LosslessFloat())
		case t.source != nil:
			c = t.source.columns[at]
		case place == layout.Time:
			c = column{}
		}
		c.name = layout.Name(place)
		t.carry(c)
	}
	t.fields[layout.Value].carried = false
	return &longSink{table: t, layout: layout, cells: make([]string, len(layout.Columns))}
}

func (s *longSink) Write(row long.Sample) error {
	s.layout.Place(s.cells, row)
	for i, text := range s.cells {
		s.fields[i].texts = append(s.fields[i].texts, text)
	}
	return s.endRow()
}
