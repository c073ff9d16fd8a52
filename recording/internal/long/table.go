// Package long reads and writes tables that have a series, a time and a value on each row.
//
// Each series is a channel. Row n of a block is each series' nth row in the file, or its step n once its rows have been placed.
package long

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/roles"
)

// Rows are the rows of a table in any format.
type Rows interface {
	// Row returns a cell for each column, valid until the next call. Its times and value have a decimal point.
	// Unless told to wait, it returns nil where it would have to.
	Row(wait bool) ([]string, error)
	// Where names the last row, such as "line 12".
	Where() string
}

const noColumn = -1

// Layout is the columns that an output has, which keep the file's order.
type Layout struct {
	// Header is nil if the file has none.
	Header []string
	// Columns has the place of each in the file.
	Columns []int
	// These are places in an output row. Time is −1 if there is none.
	Series      []int
	Time, Value int
}

func newLayout(top *roles.Table, r roles.Roles) Layout {
	kept := slices.Sorted(slices.Values(slices.Concat(r.Series, r.Time, r.Values)))
	l := Layout{Time: noColumn, Value: slices.Index(kept, r.Values[0]), Columns: kept}
	for _, column := range r.Series {
		l.Series = append(l.Series, slices.Index(kept, column))
	}
	if len(r.Time) > 0 {
		l.Time = slices.Index(kept, r.Time[0])
	}
	if top.Names != nil {
		l.Header = pick.At(top.Names, kept)
	}
	if top.Names != nil && l.Time != noColumn {
		l.Header[l.Time] = top.TimeHeading(r.Time[0])
	}
	return l
}

// Name returns a column's heading, or one that says what it is for.
func (l Layout) Name(place int) string {
	switch {
	case l.Header != nil:
		return l.Header[place]
	case place == l.Time:
		return "time"
	case place == l.Value:
		return "value"
	}
	return "series"
}

// Place puts a sample in the cells of an output row.
func (l Layout) Place(cells []string, s Sample) {
	for i, place := range l.Series {
		cells[place] = s.Series.Cells[i]
	}
	cells[l.Value] = s.Value
	if l.Time != noColumn {
		cells[l.Time] = s.Time
	}
}

// Sample is one row.
type Sample struct {
	Series      *format.Series
	Time, Value string
}

// Table reads a long table's rows, and knows the series that it has seen.
type Table struct {
	Layout
	rows    Rows
	roles   roles.Roles
	series  []*format.Series
	indexOf map[string]int
	name    []string
	checks  checks
	// sorted is nil for a live table.
	sorted *sorted
}

// Decoder is a format.Decoder of a long table.
type Decoder interface {
	format.Decoder
	Long() *Table
}

// Long implements Decoder for the types that embed a Table.
func (t *Table) Long() *Table { return t }

// Of returns the table that an output's results belong to, or nil if it is not to be long.
func Of(out *format.Output) *Table {
	if d, ok := out.Source.Decoder.(Decoder); ok && !out.Foreign {
		return d.Long()
	}
	return nil
}

// Open gives a source its channels and its Decoder. Unless it is to be live, that reads every row.
func Open(s *format.Source, rows Rows, top *roles.Table, r roles.Roles, live bool) error {
	t := &Table{
		Layout: newLayout(top, r), rows: rows, roles: r,
		indexOf: map[string]int{}, name: make([]string, len(r.Series)), checks: checks{top: top, roles: r, parsed: clock.None},
	}
	s.Info.Long, s.Info.Live, s.Textual, s.CodesLabels = true, live, true, true
	s.Info.Encoding += ", long"
	if live {
		s.Decoder = &liveDecoder{Table: t}
		format.SetChannels(&s.Info, []format.Channel{top.Channel(r.Values[0], 0)})
		return nil
	}
	t.sorted = &sorted{}
	s.Close = t.sorted.close
	err := t.sort(s)
	if err != nil {
		s.Close()
	}
	return err
}

// next returns a Sample with no Series where it would have to wait, unless told to.
func (t *Table) next(wait bool) (Sample, error) {
	cells, err := t.rows.Row(wait)
	if cells == nil {
		return Sample{}, err
	}
	var s Sample
	if len(t.roles.Time) > 0 {
		s.Time = cells[t.roles.Time[0]]
	}
	if s.Series, err = t.seriesOf(cells); err == nil {
		err = t.checks.see(s, cells)
	}
	if err == nil {
		_, s.Value, err = cell.Style{}.Read(cells[t.roles.Values[0]])
	}
	if err != nil {
		return Sample{}, fmt.Errorf("%s: %w", t.rows.Where(), err)
	}
	return s, nil
}

func (t *Table) seriesOf(cells []string) (*format.Series, error) {
	for i, column := range t.roles.Series {
		t.name[i] = cells[column]
	}
	// A name is seldom spelled in any but its plainest way, which is slow to work out.
	key := strings.Join(t.name, "\x00")
	index, known := t.indexOf[key]
	if !known {
		key = cell.Appearance(key)
		index, known = t.indexOf[key]
	}
	if known {
		return t.series[index], nil
	}
	name, err := SeriesName(t.name, len(t.series))
	if err != nil {
		return nil, err
	}
	s := &format.Series{Index: len(t.series), Name: strings.Clone(name)}
	for _, part := range t.name {
		s.Cells = append(s.Cells, strings.Clone(part)) // not the whole line that it is part of
	}
	t.indexOf[strings.Clone(key)], t.series = s.Index, append(t.series, s)
	return s, nil
}

// SeriesName returns the name of a new series from the cells that name it, after so many others.
func SeriesName(cells []string, others int) (string, error) {
	if cell.Appearance(strings.Join(cells, "")) == "" {
		return "", errors.New("it has no series name; fill it in on every row")
	}
	if others == format.MaxChannels {
		return "", message.Errorf("there are over %d series; check --series-column", format.MaxChannels)
	}
	return strings.Join(cells, "/"), nil
}
