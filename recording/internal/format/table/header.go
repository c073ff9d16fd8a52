package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/roles"
)

// tally counts a row's numbers and words in the numeric columns.
func (s *shape) tally(row sampleRow) (numbers, words int) {
	for column, numeric := range s.numeric {
		switch text := row.cell(column); {
		case !numeric:
		case isValue(text):
			numbers++
		case !cell.IsGap(text):
			words++
		}
	}
	return numbers, words
}

// isFull reports whether a row has the usual cells, with something in most of them.
func (s *shape) isFull(row sampleRow) bool {
	return s.fits(row) && 2*filled(row.cells) > s.width
}

// fits allows the empty cells that a trailing delimiter leaves.
func (s *shape) fits(row sampleRow) bool {
	return len(row.cells) >= s.width && filled(row.cells) <= s.width && !isComment(row.cells, s.width)
}

func (s *shape) isData(row sampleRow) bool {
	first := row.cells[0]
	if !s.fits(row) || s.width > 1 && (!s.numeric[0] && roles.IsTimeName(first) || isDashes(row.cells)) {
		return false
	}
	numbers, words := s.tally(row)
	return words == 0 && (numbers > 0 || filled(row.cells) > 1 || cell.IsGap(first) || roles.IsDate(first) && row.line > 1)
}

// isDashes reports whether a row says that no column has a unit.
func isDashes(cells []string) bool {
	return !slices.ContainsFunc(cells, func(text string) bool { return text != "" && text != "-" })
}

// continuesData reports whether a row above the first usual one is samples too: damaged, or of another width.
func (s *shape) continuesData(rows []sampleRow, i int) bool {
	row := rows[i]
	numbers, words := s.tally(row)
	switch {
	case isComment(row.cells, s.width):
		return false
	case s.isFull(row) && numbers > 0:
		return true
	case !s.fits(row):
		return numbers > 0 && words == 0 && len(row.cells) > 1 && (s.numeric[0] || roles.IsDate(row.cells[0])) && (i > 0 || len(row.cells) > s.width)
	}
	damaged := slices.ContainsFunc(row.cells, func(text string) bool { return damagedValue.MatchString(text) || roles.IsDate(text) })
	return damaged && s.isFull(row) && i > 0 && s.asHeader(rows[i-1], s.width) != nil
}

// asHeader returns the cells of a row that could head so many columns, or nil.
// It may be a comment, as numpy.savetxt writes it.
func (s *shape) asHeader(row sampleRow, width int) []string {
	cells := slices.Clone(row.cells)
	commented := isComment(cells, width)
	bare := strings.TrimLeft(cells[0], "#%;/ ")
	if first, _ := utf8.DecodeRuneInString(bare); commented || isMarked(cells[0]) && unicode.IsLetter(first) {
		cells[0] = bare
	}
	if commented && cells[0] == "" && len(cells) > width {
		cells = cells[1:]
	}
	// Prose is as likely as a header to have more words than the table has columns.
	longer := filled(cells) > width && (s.delimiter == whitespace || commented || width == 1)
	if len(cells) < width || longer || 2*filled(cells) <= width && !s.namesIndex(row) || commented && countValues(cells) > 0 {
		return nil
	}
	return cells
}

// isMarked reports whether a name starts with a comment's mark, as "#time" does. "%CPU" is a name as it is.
func isMarked(name string) bool {
	return strings.HasPrefix(name, "#") || strings.HasPrefix(name, "//") || strings.HasPrefix(name, "%") && roles.IsTimeName(name)
}

// namesIndex reports whether a row has only its first cell, as pandas writes under a header of several levels.
func (s *shape) namesIndex(row sampleRow) bool {
	return s.width > 1 && len(row.cells) == s.width && filled(row.cells) == 1 && !isComment(row.cells, s.width)
}

// findHeader splits the rows into titles, a header and data.
func (s *shape) findHeader(rows []sampleRow, option string) error {
	first := slices.IndexFunc(rows, s.isData)
	if first < 0 {
		return fmt.Errorf("no row has a number in each of its numeric columns; line %d is %s", body(rows)[0].line, body(rows)[0].quote())
	}
	top := first
	for top > 0 && s.continuesData(rows, top-1) {
		top--
	}
	if top > 0 && s.lacksRowNames(rows[top-1], rows[top:]) {
		rows[top-1].cells = append([]string{""}, rows[top-1].cells...)
	}

	mixed := slices.ContainsFunc(rows[top:first], s.fits)
	if top > 0 && option != "no" && rows[top-1].cells[0] == "" && s.fits(rows[top-1]) && leavesIndexBlank(rows[top], rows[top+1:]) {
		top++ // a level of the header whose names are numbers
	}
	titles := top
	if option == "no" {
		for titles > 0 && s.fits(rows[titles-1]) {
			titles--
		}
		top = titles
	} else if used := s.readHeader(rows[:top], min(s.width, len(rows[top].cells))); used > 0 {
		titles -= used
	} else if option == "yes" || mixed && s.namesTimeOrMostColumns(rows[top]) || s.headsIndex(rows[top], rows[top+1:]) {
		s.header = rows[top].cells
		top++
	} else if mixed || s.numbersColumns(rows[top], rows[top+1:]) {
		return message.Errorf("line %d: %s may be a header or samples; give --header yes or --header no", rows[top].line, rows[top].quote())
	}

	s.rows, s.named = rows[top:], filled(s.header)
	if len(s.rows) == 0 {
		return errors.New("it holds a header and no samples")
	}
	s.above = s.rows[0].line - 1
	if s.header != nil {
		s.above = rows[top-1].end // so that an empty row under the header is seen
		if s.width == 1 && s.rows[0].cells[0] == "-" {
			s.warnings = append(s.warnings, fmt.Sprintf(`the "-" on line %d is read as a gap; if it is a unit, delete the line`, s.rows[0].line))
		}
	}
	return s.noteTitles(rows[:titles])
}

// lacksRowNames reports whether a row is a header as R's write.table leaves it: one cell short, above rows
// that each start with a name or a whole number of their own.
func (s *shape) lacksRowNames(row sampleRow, below []sampleRow) bool {
	seen := map[string]bool{}
	for _, r := range below {
		name := r.cells[0]
		_, err := strconv.ParseUint(name, 10, 64)
		if seen[name] || len(r.cells) < s.width || err != nil && isValue(name) {
			return false
		}
		seen[name] = true
	}
	return len(below) > 1 && len(row.cells) == s.width-1 && filled(row.cells) == len(row.cells) &&
		countValues(row.cells) == 0 && !isComment(row.cells, s.width) && !roles.IsTimeName(row.cells[0]) &&
		(below[0].cells[0] == "1" || row.quoted || s.delimiter != whitespace && s.width > 2)
}

func (s *shape) namesTimeOrMostColumns(row sampleRow) bool {
	numbers, words := s.tally(row)
	return roles.IsTimeName(row.cells[0]) || words > numbers
}

// headsIndex reports whether a row of numbers starts with something else above a column of dates, as in ",101,102".
func (s *shape) headsIndex(row sampleRow, below []sampleRow) bool {
	if s.width == 1 || len(below) < 2 || strings.ContainsAny(row.cells[0], "0123456789") {
		return false
	}
	return !slices.ContainsFunc(below, func(r sampleRow) bool { return !roles.IsDate(r.cells[0]) })
}

// numbersColumns reports whether a row is rising whole numbers that are unlike the rows below, as is the
// 0,1,2 that pandas writes.
func (s *shape) numbersColumns(row sampleRow, below []sampleRow) bool {
	first, last := 0, -1
	if row.cells[0] == "" {
		first = 1 // above an index
	}
	for column := first; column < s.width; column++ {
		n, err := strconv.Atoi(row.cell(column))
		if err != nil || n <= last {
			return false
		}
		last = n
	}
	if first == 1 {
		return leavesIndexBlank(row, below)
	}
	fractions := 0
	for _, r := range below {
		if strings.ContainsAny(r.cell(s.width-1), ".,") {
			fractions++
		}
	}
	const plainlyCounting = 4 // columns
	counts := last == s.width-1 && s.width >= plainlyCounting && len(below) > 0 && below[0].cell(0) != strconv.Itoa(s.width)
	return s.width > 1 && (2*fractions > len(below) || counts || s.standsApart(row, below))
}

// leavesIndexBlank reports whether a row is the only one with nothing in its first cell.
func leavesIndexBlank(row sampleRow, below []sampleRow) bool {
	isBlank := func(r sampleRow) bool { return r.cells[0] == "" }
	return isBlank(row) && len(below) > 0 && !slices.ContainsFunc(below, isBlank)
}

// standsApart reports whether most of a row's numbers lie further from the rest of their column than its range.
func (s *shape) standsApart(row sampleRow, below []sampleRow) bool {
	const enough = 10 // rows
	apart := 0
	for column := range s.width {
		low, high := math.Inf(1), math.Inf(-1)
		for _, r := range below {
			if v, ok := cell.ParsePlain(r.cell(column)); ok && !math.IsNaN(v) {
				low, high = min(low, v), max(high, v)
			}
		}
		if v, _ := cell.ParsePlain(row.cell(column)); low <= high && max(low-v, v-high) > high-low {
			apart++
		}
	}
	return len(below) >= enough && 2*apart > s.width
}

// noteTitles tells the user of skipped lines, and refuses to skip what looks like samples.
func (s *shape) noteTitles(titles []sampleRow) error {
	for _, row := range titles {
		if countValues(row.cells) == filled(row.cells) {
			return message.Errorf("line %d: %s is only numbers, yet above the table of %d columns; correct it, or drop it with --skip-lines %d",
				row.line, row.quote(), s.width, row.end)
		}
	}
	if len(titles) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("the text above the table, up to line %d, is skipped", titles[len(titles)-1].end))
	}
	return nil
}
