package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/fileio/sheet"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
)

var summaryRow = regexp.MustCompile(`(?i)^(grand )?(totals?|sum|summe|mean|average):?$`)

// rowReader returns a table's rows of samples, and deals with comments and empty rows.
type rowReader struct {
	recordReader
	form      *form
	emptyRows string

	held      []string // a row that waits behind gaps
	gaps      int      // empty rows since the last full one
	firstGap  int      // the line of the first of them
	emptyLine []string
	// firstOverrun is the first line with something in a named column that the first rows left off.
	firstOverrun int
}

// row returns a cell for each column, valid until the next call. Unless told to wait, it returns nil where it would have to.
func (r *rowReader) row(wait bool) ([]string, error) {
	for r.held == nil {
		if !wait && !r.Ready() {
			return nil, nil
		}
		if err := r.advance(); err != nil {
			r.gaps = 0 // Empty rows at the end are dropped.
			return nil, err
		}
	}
	if r.gaps > 0 {
		r.gaps--
		r.emptyLine = room.Resized(r.emptyLine, r.form.width)
		return r.emptyLine, nil
	}
	cells := r.held
	r.held = nil
	return cells, nil
}

// advance reads a record, and holds it if it is a row of samples.
func (r *rowReader) advance() error {
	cells, err := r.record()
	if err != nil {
		return err
	}
	f := r.form
	switch used := filled(cells); {
	case used == 0 && !r.spellsGap(cells):
		r.countGap(cells)
		return nil
	case isComment(cells, f.least), strings.HasPrefix(cells[0], "#") && used > f.width:
		return nil
	case r.gaps > 0 && r.emptyRows == "":
		return message.Errorf("line %d is empty, which may be a missing sample or only spacing; give --empty-rows gap or --empty-rows skip", r.firstGap)
	case r.Unfinished() && r.isCutShort(cells):
		return fmt.Errorf("it is %w within line %d", format.ErrCutOff, r.Number)
	case len(cells) < f.least || used > max(f.width, f.named):
		return fmt.Errorf("line %d has %d cells and the table has %d columns; it starts with %s, and needs correcting",
			r.Number, len(cells), f.width, phrase.Quote(cells[0]))
	case r.isSummary(cells):
		return fmt.Errorf("line %d: %s is a summary, not a sample; delete the line", r.Number, phrase.Quote(cells[0]))
	case used > f.width:
		r.firstOverrun = cmp.Or(r.firstOverrun, r.Number)
	}
	for len(cells) < f.width {
		cells = append(cells, "")
	}
	r.held = cells[:f.width]
	return nil
}

// countGap takes an empty row. With a time column it has no time, so it is no sample. Without one, a row that
// has the table's shape may be a sample that is missing in every channel.
func (r *rowReader) countGap(cells []string) {
	shaped := r.form.width == 1 || len(cells) >= r.form.least
	if len(r.form.roles.Time) > 0 || r.emptyRows == "skip" || !shaped && r.emptyRows != "gap" {
		return
	}
	r.gaps++
	if r.gaps == 1 {
		r.firstGap = r.Number
	}
}

// partOfNumber matches a number that lacks its last digits, and so is none.
var partOfNumber = regexp.MustCompile(`^[-+]?([\d.,]+[eE][-+]?|[.,])$|^\+$`)

// isCutShort reports whether a line that has no ending is plainly not all there.
func (r *rowReader) isCutShort(cells []string) bool {
	return len(cells) < r.form.least || partOfNumber.MatchString(cells[len(cells)-1])
}

// isSummary recognises a spreadsheet's row of totals, which has no time. A series may still be named "total".
func (r *rowReader) isSummary(cells []string) bool {
	time := r.form.roles.Time
	return len(time) > 0 && (time[0] == 0 || time[0] < len(cells) && cells[time[0]] == "") && cells[0] >= "A" && summaryRow.MatchString(cells[0])
}

// spellsGap recognises "", which pandas writes for a missing value in a single column.
func (r *rowReader) spellsGap(cells []string) bool {
	return r.form.width == 1 && len(cells) == 1 && r.wasQuoted
}

func (r *rowReader) warnings() []string {
	if r.firstOverrun == 0 {
		return nil
	}
	return []string{fmt.Sprintf("from line %d, some rows fill more than the %d columns of the first rows, and those cells are ignored", r.firstOverrun, r.form.width)}
}

// longRows are a text's rows as package long takes them.
type longRows struct{ *rowReader }

func (r longRows) Row(wait bool) ([]string, error) {
	cells, err := r.row(wait)
	if cells == nil {
		return nil, err
	}
	f := r.form
	for _, column := range f.roles.Series {
		cells[column] = sheet.Unprotect(cells[column])
	}
	for _, column := range f.roles.Time {
		cells[column] = f.plain(cells[column])
	}
	value := f.roles.Values[0]
	if _, cells[value], err = f.style.Read(f.withoutUnit(cells[value], value)); err != nil {
		return nil, fmt.Errorf("%s: %w", r.Where(), err)
	}
	return cells, nil
}

func (r longRows) Where() string { return "line " + strconv.Itoa(r.Number) }

// wideDecoder reads a table with a column for each channel.
type wideDecoder struct {
	*rowReader
	channels []format.Channel
	// live returns the rows that have arrived.
	live bool
}

func (d *wideDecoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	f := d.form
	for row := range b.Rows {
		cells, err := d.row(row == 0 || !d.live)
		if errors.Is(err, io.EOF) {
			return row, nil
		}
		if cells == nil {
			return row, err
		}
		for i, column := range f.roles.Time {
			b.Times[row*b.TimeWidth+i] = f.plain(cells[column])
		}
		for column, index := range chosen.Indices {
			text := cells[f.roles.Values[index]]
			if !chosen.IsLabel(column) {
				text = f.withoutUnit(text, f.roles.Values[index])
			}
			if err := b.SetText(row, column, text, f.style, chosen); err != nil {
				return row, fmt.Errorf("line %d, channel %d (%s): %w", d.Number, index, d.channels[index].Name, err)
			}
		}
	}
	return b.Rows, nil
}

func (d *wideDecoder) Warnings() []string { return d.warnings() }
