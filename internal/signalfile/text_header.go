package signalfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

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
	if t.width > 1 && allMatch(row.cells, noUnit) {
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

var noUnit = regexp.MustCompile(`^-?$`)

var unitLike = regexp.MustCompile(`^(|-|\[.*\]|\(.*\)|[pnuµμmkM]?(s|V|A|T|g|m|Pa|Hz|W|N)|sec|seconds|°C|%|dB|counts?|m/s.*)$`)

// findHeader splits the rows into titles, a header, units and data.
func (t *tableShape) findHeader(rows []sampleRow, option string) error {
	first := slices.IndexFunc(rows, t.isData)
	if first < 0 {
		return fmt.Errorf("no row has a number in each of its numeric columns; line %d is %s", body(rows)[0].line, quoted(strings.Join(body(rows)[0].cells, " ")))
	}
	// Rows just above that mix numbers and words are damaged data if there is a header above them.
	top := first
	for top > 0 && t.isMixed(rows[top-1]) || top > 1 && t.isDamaged(rows[top-1]) && t.asHeader(rows[top-2]) != nil {
		top--
	}
	if top > 0 && t.lacksRowNumberName(rows[top-1], rows[top:]) {
		rows[top-1].cells = append([]string{""}, rows[top-1].cells...)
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
		if t.width == 1 && t.rows[0].cells[0] == "-" {
			t.notes = append(t.notes, fmt.Sprintf(`the "-" on line %d is read as a gap; if it is a unit, delete the line`, t.rows[0].line))
		}
	}
	return t.noteTitles(rows[:titles])
}

// lacksRowNumberName reports whether a row is a header as R's write.table leaves it: one cell short, above
// rows that are numbered from 1.
func (t *tableShape) lacksRowNumberName(row sampleRow, below []sampleRow) bool {
	for i, r := range below[:min(len(below), 3)] {
		if r.cell(0) != strconv.Itoa(i+1) {
			return false
		}
	}
	return len(below) > 1 && len(row.cells) == t.width-1 && filled(row.cells) == len(row.cells) &&
		countNumbers(row.cells) == 0 && !isComment(row.cells, t.width)
}

// isMixed reports whether a full row has numbers in it, and yet is not plainly data.
func (t *tableShape) isMixed(row sampleRow) bool {
	numbers, _ := t.tally(row)
	return numbers > 0 && fits(row.cells, t.width) && 2*filled(row.cells) > t.width && !isComment(row.cells, t.width)
}

// isDamaged reports whether a full row without a good number still looks more like samples than names.
func (t *tableShape) isDamaged(row sampleRow) bool {
	return fits(row.cells, t.width) && !isComment(row.cells, t.width) && 2*filled(row.cells) > t.width &&
		slices.ContainsFunc(row.cells, func(cell string) bool { return damagedValue.MatchString(cell) || dateLike.MatchString(cell) })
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
