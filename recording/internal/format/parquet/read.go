// Package parquet reads and writes Apache Parquet tables, wide or long.
package parquet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/long"
	"github.com/rffbank/rffbank/recording/internal/roles"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Format is Apache Parquet.
var Format = format.Format{
	Extensions: []string{"parquet", "pq"}, Open: open, Create: create, HoldsText: true, Folders: true, Companions: partPaths,
	Recognise: func(head []byte) bool { return bytes.HasPrefix(head, []byte("PAR1\x15")) },
}

// file is an open table.
type file struct {
	// part is the first, which describes them all.
	*part
	groups  []group
	rows    int64
	columns []column
	// levels and tags are as in roles.Table.
	levels, tags int
	pandas       pandasMetadata
	roles        roles.Roles
}

// origin lets an encoder find the file behind either kind of decoder.
func (f *file) origin() *file { return f }

func open(in format.Input, options format.Options) (_ *format.Source, err error) {
	defer catchDamage(&err)
	parts, err := openParts(in)
	if err != nil {
		return nil, err
	}
	f := &file{part: parts[0]}
	for _, p := range parts {
		for index, g := range p.RowGroups() {
			f.groups, f.rows = append(f.groups, group{p, index}), f.rows+g.NumRows()
		}
	}
	s := &format.Source{Info: format.Info{Encoding: phrase.Count(len(f.groups), "row group")}, CodesLabels: true}
	f.pandas = readPandasMetadata(f.File)
	f.findColumns(s)
	if f.rows == 0 || len(f.columns) == 0 {
		return nil, errors.New("it holds no samples")
	}

	top, err := f.readTop()
	if err != nil {
		return nil, err
	}
	// A user may ask for an index as samples.
	if top.Tags = f.tags; options.Table.Time != "none" && options.Labels == "" {
		top.Levels = f.levels
	}
	if f.roles, err = top.Assign(options); err != nil {
		return nil, err
	}
	top.Describe(s, f.roles, f.rows)
	f.describeSamples(s)
	for _, place := range f.roles.Time {
		s.Zone = cmp.Or(s.Zone, clock.Zone(f.columns[place].arrow.zone))
	}
	if f.roles.Series == nil {
		s.Decoder = &wideDecoder{file: f, cursors: f.newCursors()}
		return s, nil
	}
	cursors := f.newCursors()
	for _, place := range pick.Others(slices.Concat(f.roles.Series, f.roles.Time, f.roles.Values), len(cursors)) {
		cursors[place].abridges = true
	}
	if err := long.Open(s, &longRows{file: f, cursors: cursors}, top, f.roles, false); err != nil {
		return nil, err
	}
	s.Decoder = longDecoder{s.Decoder.(long.Decoder), f}
	return s, nil
}

// catchDamage is deferred around the library, which panics on some damaged files.
func catchDamage(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("the file is damaged: %v", fault)
	}
}

// readTop spells the first rows as text, from which the roles are worked out as they are for any table.
func (f *file) readTop() (*roles.Table, error) {
	const mostRows, leastRows, mostCells = 500, 32, 1 << 20
	top := &roles.Table{Rows: make([][]string, min(f.rows, int64(min(max(mostCells/len(f.columns), leastRows), mostRows))))}
	for i := range f.columns {
		c := &f.columns[i]
		top.Names, top.Units, top.Numeric = append(top.Names, c.name), append(top.Units, c.unit), append(top.Numeric, c.number != nil)
		values := cursor{file: f, column: c, abridges: true}
		for row := range top.Rows {
			text, err := values.nextText()
			if err != nil {
				return nil, err
			}
			top.Rows[row] = append(top.Rows[row], text)
		}
		values.close()
	}
	return top, nil
}

// describeSamples keeps each sample's text too, unless all are floats of one size.
func (f *file) describeSamples(s *format.Source) {
	s.Stored = sample.Float32
	values := slices.DeleteFunc(pick.At(f.columns, f.roles.Values), func(c column) bool { return c.number == nil })
	for _, c := range values {
		if c.stored.LosslessFloat() != sample.Float32 {
			s.Stored = sample.Float64
		}
	}
	s.Textual = slices.ContainsFunc(values, func(c column) bool { return c.stored != s.Stored || c.decimal })
}

type wideDecoder struct {
	*file
	cursors []cursor // by column
}

func (d *wideDecoder) Decode(b *format.Block, chosen *format.Selection) (_ int, err error) {
	defer catchDamage(&err)
	for i, place := range d.roles.Time {
		for row := range b.Rows {
			if b.Times[row*b.TimeWidth+i], err = d.cursors[place].nextText(); err != nil {
				return 0, err
			}
		}
	}
	for column, index := range chosen.Indices {
		if err := d.cursors[d.roles.Values[index]].fill(b, column, chosen); err != nil {
			return 0, err
		}
	}
	return b.Rows, nil
}

type longDecoder struct {
	long.Decoder
	*file
}

// longRows are the rows as package long takes them.
type longRows struct {
	*file
	cursors []cursor
	cells   []string
	row     int64
}

func (r *longRows) Row(bool) (_ []string, err error) {
	if r.row == r.rows {
		return nil, io.EOF
	}
	r.row++
	r.cells = room.Resized(r.cells, len(r.columns))
	for i := range r.cells {
		if r.cells[i], err = r.cursors[i].nextText(); err != nil {
			return nil, err
		}
	}
	return r.cells, nil
}

func (r *longRows) Where() string { return fmt.Sprint("row ", r.row-1) }
