package signalfile

import (
	"bufio"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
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

// isComment does not take every leading # for one, because #N/A is a missing value and #1 a name.
func isComment(cells []string, width int) bool {
	first := cells[0]
	return first == "#" || first == "%" || strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "% ") ||
		strings.HasPrefix(first, "#") && !isMissing(first) && (width == 1 || !fits(cells, width))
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

// tally counts a row's numbers and words in the numeric columns.
func (t *tableShape) tally(row sampleRow) (numbers, words int) {
	for column, numeric := range t.numeric {
		switch cell := row.cell(column); {
		case !numeric || isMissing(cell):
		case isNumber(cell):
			numbers++
		default:
			words++
		}
	}
	return numbers, words
}

func (t *tableShape) isData(row sampleRow) bool {
	if !fits(row.cells, t.width) || isComment(row.cells, t.width) || isTimeName(row.cells[0]) && t.width > 1 && !t.numeric[0] {
		return false
	}
	numbers, words := t.tally(row)
	return words == 0 && (numbers > 0 || filled(row.cells) > 1 || isMissing(row.cells[0]) || dateLike.MatchString(row.cells[0]) && row.line > 1)
}

// asHeader returns the names in a row that could be a header, also in a comment as numpy.savetxt writes it.
func (t *tableShape) asHeader(row sampleRow) []string {
	cells := slices.Clone(row.cells)
	if isComment(cells, t.width) {
		if cells[0] = strings.TrimLeft(cells[0], "#% "); cells[0] == "" && len(cells) > t.width {
			cells = cells[1:]
		}
	}
	if !fits(cells, t.width) || 2*filled(cells) <= t.width {
		return nil
	}
	return cells[:t.width]
}

var unitLike = regexp.MustCompile(`^(|-|\[.*\]|\(.*\)|[pnuµμmkM]?(s|V|A|T|g|m|Pa|Hz|W|N)|sec|seconds|°C|%|dB|counts?|m/s.*)$`)

// findHeader splits the rows into titles, a header, units and data.
func (t *tableShape) findHeader(rows []sampleRow, option string) error {
	first := slices.IndexFunc(rows, t.isData)
	if first < 0 {
		return fmt.Errorf("no row has a number in each of its numeric columns; line %d is %s", body(rows)[0].line, quoted(strings.Join(body(rows)[0].cells, " ")))
	}
	// Rows just above that mix numbers and words are damaged data if there is a header above them.
	top := first
	for top > 0 && t.isMixed(rows[top-1]) {
		top--
	}
	headed := top > 0 && t.asHeader(rows[top-1]) != nil
	titles := top
	switch {
	case option == "no":
		for titles > 0 && fits(rows[titles-1].cells, t.width) && !isComment(rows[titles-1].cells, t.width) {
			titles--
		}
		top = titles
	case headed:
		titles--
		t.header = t.asHeader(rows[titles])
		if titles > 0 && t.width > 1 && t.asHeader(rows[titles-1]) != nil && allMatch(t.header, unitLike) {
			titles--
			t.header, t.units = t.asHeader(rows[titles]), t.header
		}
	case option == "yes" || top < first && t.namesTimeOrMostColumns(rows[top]):
		t.header = rows[top].cells[:t.width]
		top++
	case top < first || t.numbersColumns(rows[top], rows[top+1:]):
		return fmt.Errorf("line %d: %s may be a header or samples; give --header yes or --header no", rows[top].line, quoted(strings.Join(rows[top].cells, " ")))
	}
	if t.rows = rows[top:]; len(t.rows) == 0 {
		return errors.New("it holds a header and no samples")
	}
	t.above = t.rows[0].line - 1
	if t.header != nil {
		t.above = rows[top-1].end // so that an empty row under the header is seen
	}
	return t.noteTitles(rows[:titles])
}

// isMixed reports whether a full row has numbers in it, and yet is not plainly data.
func (t *tableShape) isMixed(row sampleRow) bool {
	numbers, _ := t.tally(row)
	return numbers > 0 && fits(row.cells, t.width) && 2*filled(row.cells) > t.width && !isComment(row.cells, t.width)
}

func (t *tableShape) namesTimeOrMostColumns(row sampleRow) bool {
	numbers, words := t.tally(row)
	return isTimeName(row.cells[0]) || words > numbers
}

// numbersColumns reports whether a row is rising whole numbers above rows of fractions, like the
// 0,1,2 that pandas writes.
func (t *tableShape) numbersColumns(row sampleRow, below []sampleRow) bool {
	names, last := row.cells[:t.width], -1
	if names[0] == "" {
		names = names[1:] // above an index
	}
	for _, name := range names {
		n, err := strconv.Atoi(name)
		if err != nil || n <= last {
			return false
		}
		last = n
	}
	if row.cells[0] == "" {
		return len(names) > 0 && names[0] == "0" && len(below) > 0 && below[0].cell(0) != ""
	}
	fractions := 0
	for _, row := range below {
		if strings.ContainsAny(row.cell(t.width-1), ".,") {
			fractions++
		}
	}
	return len(names) > 1 && 2*fractions > len(below)
}

// noteTitles tells the user of skipped lines, and refuses to skip what looks like samples.
func (t *tableShape) noteTitles(titles []sampleRow) error {
	for _, row := range titles {
		if n := filled(row.cells); countNumbers(row.cells) == n {
			return fmt.Errorf("line %d: %s is only numbers, yet above the table of %d columns; correct it, or drop it with --skip-lines %d",
				row.line, quoted(strings.Join(row.cells[:n], " ")), t.width, row.end)
		}
	}
	if len(titles) > 0 {
		t.notes = append(t.notes, fmt.Sprintf("the text above the table, up to line %d, is skipped", titles[len(titles)-1].end))
	}
	return nil
}

func allMatch(cells []string, pattern *regexp.Regexp) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !pattern.MatchString(cell) })
}
