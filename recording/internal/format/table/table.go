// Package table reads and writes tables of text, wide or long. Their form is worked out from their first lines.
package table

import (
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/rffbank/rffbank/internal/fileio/sheet"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/lines"
	"github.com/rffbank/rffbank/recording/internal/long"
	"github.com/rffbank/rffbank/recording/internal/roles"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Formats are read alike. The extension picks only the delimiter that is written.
var Formats = []format.Format{named("csv"), named("tsv"), named("txt", "dat")}

func named(extensions ...string) format.Format {
	return format.Format{Extensions: extensions, Open: open, Create: create, Streams: true, HoldsText: true}
}

// The form of a table is worked out from its first lines.
const (
	sniffLines = 500
	sniffBytes = 8 << 20
)

// form is all that the first lines show.
type form struct {
	*shape
	top   *roles.Table
	roles roles.Roles
	style cell.Style
}

func open(in format.Input, options format.Options) (*format.Source, error) {
	unmarked, err := encodingOf(options.Table.Encoding)
	if err != nil {
		return nil, err
	}
	text := lines.NewReader(in, unmarked)
	if err := skipTo(text, options.Table.SkipLines); err != nil {
		return nil, err
	}
	f, err := peekForm(text, in.Format, options)
	if err != nil {
		return nil, err
	}
	if err := skipTo(text, f.above); err != nil {
		return nil, err
	}

	s := &format.Source{
		Info:   format.Info{Encoding: describeDialect(f.delimiter, f.style), Notes: f.notes, Warnings: f.warnings},
		Stored: sample.Float64, Textual: true, CodesLabels: true,
	}
	f.top.Describe(s, f.roles, format.Unknown)
	rows := &rowReader{recordReader: recordReader{Reader: text, delimiter: f.delimiter}, form: f, emptyRows: options.Table.EmptyRows}
	if f.roles.Series != nil {
		rows.emptyRows = "skip" // an empty row belongs to no series
		err := long.Open(s, longRows{rows}, f.top, f.roles, options.Live && !options.Chosen && !f.roles.Doubtful)
		s.Info.Warnings = append(s.Info.Warnings, rows.warnings()...)
		return s, err
	}
	// A very wide table is slow to filter a few rows at a time, and its blocks fill quickly.
	const widestLive = 256
	s.Vector, s.Transposable = f.width == 1 && f.header == nil, f.roles.Clock == nil
	s.Decoder = &wideDecoder{rowReader: rows, channels: s.Info.Channels, live: options.Live && f.width <= widestLive}
	return s, nil
}

// peekForm leaves the lines to be read. A live table is not waited for once its header has named its series.
func peekForm(text *lines.Reader, name format.Name, options format.Options) (*form, error) {
	const leastLive = 3
	before, size, tryAt := text.Number, 0, leastLive
	first, err := text.Peek(func(first []string) bool {
		size += len(first[len(first)-1])
		if options.Live && !options.Chosen && len(first) >= tryAt && !text.Ready() {
			tryAt = len(first) + len(first)/4 + 1
			if f, err := sniffForm(first, before, name, options); err == nil && f.isPlainlyLong() {
				return false
			}
		}
		return len(first) < sniffLines && size < sniffBytes
	})
	if err != nil {
		return nil, err
	}
	return sniffForm(first, before, name, options)
}

func (f *form) isPlainlyLong() bool {
	return f.roles.Series != nil && !f.roles.Doubtful && (f.header != nil || !f.roles.Guessed)
}

// sniffForm takes lines, the first of which follows line number before.
func sniffForm(first []string, before int, name format.Name, options format.Options) (f *form, err error) {
	f = &form{}
	if f.shape, err = sniffShape(first, before, name, options.Table); err != nil {
		return nil, err
	}
	if f.style, err = f.sniffNumbers(options); err != nil {
		return nil, err
	}
	f.top = &roles.Table{Names: f.names(), Units: f.units, Numeric: f.numeric}
	for _, row := range f.rows {
		if !isComment(row.cells, f.least) {
			f.top.Rows = append(f.top.Rows, f.plainCells(row))
		}
	}
	f.roles, err = f.top.Assign(options)
	f.rows = nil
	return f, err
}

// plainCells returns a cell for each column, with a decimal point in its numbers.
func (f *form) plainCells(row sampleRow) []string {
	cells := make([]string, f.width)
	copy(cells, row.cells)
	for column, text := range cells {
		if f.numeric[column] {
			cells[column] = f.plain(text)
		}
	}
	return cells
}

// plain returns a cell as written, except that a number gets the decimal point that outputs use.
func (f *form) plain(text string) string {
	if f.style.DecimalComma && strings.Contains(text, ",") {
		if _, plain, ok := f.style.Parse(text); ok {
			return plain
		}
	}
	return sheet.Unprotect(text)
}

func encodingOf(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil {
		return nil, message.Errorf("--encoding is %q; it must be a name such as windows-1252, shift_jis or utf-16le", name)
	}
	return named, nil
}

func skipTo(text *lines.Reader, number int) error {
	for text.Number < number {
		if _, err := text.Next(); errors.Is(err, io.EOF) {
			return message.Errorf("--skip-lines is %d and the file has %d lines", number, text.Number)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func describeDialect(delimiter rune, style cell.Style) string {
	text := map[rune]string{
		',': "comma-separated text", ';': "semicolon-separated text", '\t': "tab-separated text",
		'|': "pipe-separated text", whitespace: "space-separated text", noDelimiter: "one column of text",
	}[delimiter]
	if style.DecimalComma {
		text += " with decimal commas"
	}
	return text
}
