package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/fileio/sheet"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/lines"
)

// shape is where a table's rows begin and what they look like.
type shape struct {
	delimiter rune
	// A row has from least to width cells. Those that it lacks are empty.
	least, width int
	// named is the cells of the header, which may go on past the columns that the first rows fill.
	named           int
	numeric         []bool   // by column: whether it holds numbers
	suffixes        []string // by column: the unit after each of its numbers
	header          []string // nil if there is none
	units           []string
	rows            []sampleRow
	above           int // the last line before the rows
	notes, warnings []string
}

func sniffShape(first []string, before int, name format.Name, options format.TableOptions) (*shape, error) {
	if slices.ContainsFunc(first, func(line string) bool { return strings.ContainsRune(line, 0) }) {
		return nil, lines.ErrNotText
	}
	for i, line := range first {
		if err := checkCells(line, before+i+1, sniffedCellBytes); err != nil {
			return nil, err
		}
	}
	s := &shape{delimiter: delimiterNames[options.Delimiter]}
	if options.Delimiter == "" {
		s.delimiter = sniffDelimiter(first)
	}
	rows := splitSample(first, before, s.delimiter)
	if s.delimiter == ',' && options.Delimiter == "" {
		if example := splitDecimal(rows); example != nil && options.Decimal == "comma" {
			s.delimiter = noDelimiter
			rows = splitSample(first, before, s.delimiter)
		} else if example != nil && options.Decimal == "" && (name != "csv" || len(rows[0].cells) == 1) {
			return nil, message.Errorf("line %d: %s may be one number or two; give --decimal comma or --delimiter comma", example.line, phrase.Quote(strings.Join(example.cells, ",")))
		}
	}
	if len(rows) > 0 && slices.ContainsFunc(rows[len(rows)-1].cells, cell.IsComplex) {
		return nil, fmt.Errorf("line %d holds complex numbers, and complex samples are not supported", rows[len(rows)-1].line)
	}
	if len(rows) == 0 {
		return nil, errors.New("it holds no rows of numbers")
	}
	if last := rows[len(rows)-1]; !s.measure(rows) {
		return nil, message.Errorf("it holds no rows of numbers, or needs its --delimiter; line %d is %s", last.line, last.quote())
	}
	if err := s.findHeader(rows, options.Header); err != nil {
		return nil, err
	}
	if err := s.checkUnnamedColumns(); err != nil {
		return nil, err
	}
	s.allowOtherWidths()
	s.findSuffixes()
	return s, nil
}

// measure finds the usual number of columns, and which of them hold numbers.
func (s *shape) measure(rows []sampleRow) bool {
	votes, usual := map[int]int{}, 0
	for _, row := range body(rows) {
		if width := len(row.cells); !isComment(row.cells, width) {
			votes[width]++
			if votes[width] > votes[usual] {
				usual = width
			}
		}
	}
	// A delimiter at the end of every line makes no column.
	for _, row := range rows {
		if len(row.cells) <= usual {
			s.width = max(s.width, filled(row.cells))
		}
	}
	if s.width == 0 || s.width > format.MaxChannels {
		return false
	}
	s.least = s.width
	s.findNumeric(body(rows))
	return slices.Contains(s.numeric, true)
}

// findNumeric judges the columns that have not been. One that is only gaps is numeric.
func (s *shape) findNumeric(rows []sampleRow) {
	for column := len(s.numeric); column < s.width; column++ {
		s.numeric = append(s.numeric, s.leadOfNumbers(rows, column) >= 0)
	}
}

// leadOfNumbers is how many more of a column's cells are numbers than are words.
func (s *shape) leadOfNumbers(rows []sampleRow, column int) (lead int) {
	for _, row := range rows {
		switch text := row.cell(column); {
		case text == "" || isComment(row.cells, s.least):
		case isValue(text):
			lead++
		case !cell.IsGap(text):
			lead--
		}
	}
	return lead
}

// checkUnnamedColumns lets rows outgrow the header only for good, as when a recorder adds a column.
// Rows that come and go beyond it have a delimiter within a cell.
func (s *shape) checkUnnamedColumns() error {
	if s.header == nil || len(s.header) >= s.width {
		return nil
	}
	isLonger := func(row sampleRow) bool { return len(row.cells) > len(s.header) }
	first := slices.IndexFunc(s.rows, isLonger)
	if first < 0 || !slices.ContainsFunc(s.rows[first:], func(row sampleRow) bool { return !isLonger(row) && !isComment(row.cells, s.least) }) {
		return nil
	}
	row := s.rows[first]
	return fmt.Errorf("line %d has %d cells and the header has %d; correct it, or quote a cell that holds the delimiter", row.line, len(row.cells), len(s.header))
}

// allowOtherWidths lets rows leave off their last cells, where that is a habit of the table and not damage.
// A column that few rows reach needs a name in the header, or without a header several rows that reach it.
func (s *shape) allowOtherWidths() {
	const habit = 3 // rows
	counts := map[int]int{}
	for _, row := range s.rows {
		if !isComment(row.cells, s.least) {
			counts[min(len(row.cells), max(filled(row.cells), s.width))]++
		}
	}
	usual := s.width
	for width, count := range counts {
		switch {
		case width > usual && (width <= s.named || s.header == nil && count >= habit):
			s.width = max(s.width, width)
		case width < usual && width > 1 && count >= habit:
			s.least = min(s.least, width)
		}
	}
	if s.least < s.width {
		s.notes = append(s.notes, fmt.Sprintf("the rows have from %d to %d cells, and those that a row lacks at its end are read as gaps", s.least, s.width))
	}
	s.findNumeric(s.rows)
	// A column that is empty in the later rows has only the earlier ones to be judged by.
	for column := range s.width {
		if !slices.ContainsFunc(body(s.rows), func(row sampleRow) bool { return row.cell(column) != "" }) {
			s.numeric[column] = s.leadOfNumbers(s.rows, column) >= 0
		}
	}
	if s.header != nil {
		s.header = padded(s.header, s.width)
	}
	if s.units != nil {
		s.units = padded(s.units, s.width)
	}
}

// padded returns exactly so many cells.
func padded(cells []string, width int) []string {
	exact := make([]string, width)
	copy(exact, cells)
	return exact
}

func (s *shape) names() []string {
	names := slices.Clone(s.header)
	for i, name := range names {
		names[i] = sheet.Unprotect(name)
	}
	return names
}
