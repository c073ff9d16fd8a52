package signalfile

import (
	"bufio"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The shape of a table is worked out from its first lines.
const (
	sniffLines = 500
	sniffBytes = 8 << 20
	// sniffCells bounds the work of trying each delimiter on a very wide table.
	sniffCells = 256
)

// sampleRow is a record near the top of a table that has something in it.
type sampleRow struct {
	line, end int // its first and last line
	cells     []string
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

// fits allows the empty cells that a trailing delimiter leaves.
func fits(cells []string, width int) bool { return len(cells) >= width && filled(cells) <= width }

// damagedValue matches a spreadsheet's error, such as #DIV/0!, and a number with something around it.
var damagedValue = regexp.MustCompile(`^#[A-Z/0]+[!?]$|\pN[.,]\pN|^\pN+．`)

// isComment does not take every leading # for one, because #N/A is a missing value and #1 a name.
func isComment(cells []string, width int) bool {
	first := cells[0]
	return first == "#" || first == "%" || strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "% ") ||
		strings.HasPrefix(first, "#") && !isMissing(first) && (!fits(cells, width) || width == 1 && !damagedValue.MatchString(first))
}

func countNumbers(cells []string) (n int) {
	for _, cell := range cells {
		if isNumber(cell) {
			n++
		}
	}
	return n
}

// splitSample splits lines, the first of which follows line number before. It stops at a record that
// cannot be split, which may only be cut short by the end of the sample.
func splitSample(lines []string, before int, delimiter rune) []sampleRow {
	r := recordReader{delimiter: delimiter, lineReader: &lineReader{replay: lines, number: before, scanner: bufio.NewScanner(strings.NewReader(""))}}
	var rows []sampleRow
	for {
		line := r.number + 1
		cells, err := r.record()
		if err != nil {
			return rows
		}
		if filled(cells) > 0 {
			rows = append(rows, sampleRow{line: line, end: r.number, cells: slices.Clone(cells)})
		}
	}
}

// body returns the later half of the rows, which titles and headers seldom reach.
func body(rows []sampleRow) []sampleRow { return rows[len(rows)/2:] }

// sniffDelimiter returns the first delimiter that splits most rows and leaves a number in them.
// The comma comes late, since it may be a decimal mark.
func sniffDelimiter(lines []string, option string) rune {
	if option != "" {
		return map[string]rune{"comma": ',', "semicolon": ';', "tab": '\t', "pipe": '|', "space": whitespace}[option]
	}
	mostRows := func(delimiter rune, test func(cells []string) bool) bool {
		passed, seen := 0, 0
		for _, row := range body(splitSample(lines, 0, delimiter)) {
			cells := row.cells[:min(len(row.cells), sniffCells)]
			if isComment(cells, len(cells)) {
				continue
			}
			if seen++; len(cells) > 1 && test(cells) {
				passed++
			}
		}
		return passed > 0 && 2*passed >= seen
	}
	hasValue := func(cells []string) bool { return countNumbers(cells) > 0 || slices.ContainsFunc(cells, isMissing) }
	spacedNumbers := func(cells []string) bool {
		return countNumbers(cells) == len(cells) && !strings.HasSuffix(cells[0], ",") && !strings.HasPrefix(cells[1], ",")
	}
	for _, delimiter := range []rune{'\t', ';', '|'} {
		if mostRows(delimiter, hasValue) {
			return delimiter
		}
	}
	switch {
	case mostRows(whitespace, spacedNumbers):
		return whitespace
	case mostRows(',', hasValue):
		return ','
	case mostRows(whitespace, hasValue):
		return whitespace
	}
	return noDelimiter
}

// tableShape is where a table's rows begin and what they look like.
type tableShape struct {
	delimiter rune
	width     int
	numeric   []bool   // by column: whether it holds numbers
	header    []string // nil if there is none
	units     []string // from a row under the header
	rows      []sampleRow
	above     int // the last line before the rows
	notes     []string
}

func sniffShape(lines []string, before int, format Format, options TextOptions) (*tableShape, error) {
	if slices.ContainsFunc(lines, func(line string) bool { return strings.ContainsRune(line, 0) }) {
		return nil, errors.New("it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8, or give its --format")
	}
	t := &tableShape{delimiter: sniffDelimiter(lines, options.Delimiter)}
	rows := splitSample(lines, before, t.delimiter)
	if t.delimiter == ',' && options.Delimiter == "" {
		if example := splitDecimal(rows); example != nil && options.Decimal == "comma" {
			t.delimiter = noDelimiter
			rows = splitSample(lines, before, t.delimiter)
		} else if example != nil && options.Decimal == "" && (format != CSV || len(rows[0].cells) == 1) {
			return nil, fmt.Errorf("line %d: %s may be one number or two; give --decimal comma or --delimiter comma", example.line, quoted(strings.Join(example.cells, ",")))
		}
	}
	if !t.measure(rows) {
		return nil, errors.New("it holds no rows of numbers; if it does, give its --delimiter")
	}
	return t, t.findHeader(rows, options.Header)
}

var wholeAndFraction = regexp.MustCompile(`^[-+−]?[\d.]+,\d+([eE][-+]?\d+)?$`)

// splitDecimal returns an example row if all rows could be one column with decimal commas.
func splitDecimal(rows []sampleRow) (example *sampleRow) {
	for i, row := range rows {
		text := strings.Join(row.cells, ",")
		switch {
		case len(row.cells) == 1:
		case !wholeAndFraction.MatchString(text) || !isNumber(text):
			return nil
		case example == nil:
			example = &rows[i]
		}
	}
	return example
}

// measure finds the number of columns and which of them hold numbers.
func (t *tableShape) measure(rows []sampleRow) bool {
	votes := map[int]int{}
	for _, row := range body(rows) {
		if width := len(row.cells); !isComment(row.cells, width) {
			if votes[width]++; votes[width] > votes[t.width] {
				t.width = width
			}
		}
	}
	// A delimiter at the end of every line makes no column.
	used := 0
	for _, row := range rows {
		if len(row.cells) <= t.width {
			used = max(used, filled(row.cells))
		}
	}
	if t.width = used; t.width == 0 || t.width > maxChannels {
		return false
	}

	t.numeric = make([]bool, t.width)
	for column := range t.numeric {
		lead := 0 // of numbers over text; a column that is only gaps is numeric
		for _, row := range body(rows) {
			switch cell := row.cell(column); {
			case isMissing(cell) || isComment(row.cells, t.width):
			case isNumber(cell):
				lead++
			default:
				lead--
			}
		}
		t.numeric[column] = lead >= 0
	}
	return slices.Contains(t.numeric, true)
}
