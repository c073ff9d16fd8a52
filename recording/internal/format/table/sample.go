package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/lines"
)

// sampleRow is a record near the top of a table that has something in it.
type sampleRow struct {
	line, end int // its first and last line
	cells     []string
	quoted    bool
}

func (r sampleRow) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// filled counts the cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// damagedValue matches a spreadsheet's error, such as #DIV/0!, and a number with something around it.
var damagedValue = regexp.MustCompile(`^#[A-Z/0]+[!?]$|\pN[.,]\pN|^\pN+．`)

// body returns the later half of the rows, which titles and headers seldom reach.
func body(rows []sampleRow) []sampleRow { return rows[len(rows)/2:] }

var wholeAndFraction = regexp.MustCompile(`^[-+−]?[\d.]+,\d+([eE][-+]?\d+)?$`)

// splitDecimal returns an example row if all rows could be one column with decimal commas.
func splitDecimal(rows []sampleRow) (example *sampleRow) {
	for i, row := range rows {
		text := strings.Join(row.cells, ",")
		switch {
		case len(row.cells) == 1:
		case !wholeAndFraction.MatchString(text) || !cell.IsNumber(text):
			return nil
		case example == nil:
			example = &rows[i]
		}
	}
	return example
}

// isComment does not take every leading # for one, because #N/A is a missing value and #1 a name.
func isComment(cells []string, width int) bool {
	first := cells[0]
	if first == "" || !strings.ContainsAny(first[:1], "#%;/") {
		return false
	}
	mark, _, _ := strings.Cut(first, " ")
	if mark == "#" || mark == "%" || mark == ";" || mark == "//" {
		return true
	}
	return first[0] == '#' && !cell.IsMissing(first) && (len(cells) < width || width == 1 && !damagedValue.MatchString(first))
}

// splitSample splits lines, the first of which follows line number before. It stops at a record that
// cannot be split, which may only be cut short by the end of the sample.
func splitSample(first []string, before int, delimiter rune) []sampleRow {
	r := recordReader{delimiter: delimiter, Reader: lines.Of(first, before)}
	var rows []sampleRow
	for {
		line := r.Number + 1
		cells, err := r.record()
		if err != nil {
			return rows
		}
		if filled(cells) > 0 {
			rows = append(rows, sampleRow{line: line, end: r.Number, cells: slices.Clone(cells), quoted: r.wasQuoted})
		}
	}
}

// quote shows a row in a message.
func (r sampleRow) quote() string { return phrase.Quote(strings.Join(r.cells[:filled(r.cells)], " ")) }
