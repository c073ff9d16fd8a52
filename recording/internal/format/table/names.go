package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording/internal/roles"
)

// maxHeaderRows is the most rows that a header has.
const maxHeaderRows = 4

// readHeader takes the names and units from the last of the rows above the data, which has at least so many
// columns. It returns how many rows that used, or 0 if there is no header. A header is one of:
//
//	names
//	names, units, and up to two more rows about the columns
//	levels of names, and perhaps a name for the first column, as pandas writes a MultiIndex
func (s *shape) readHeader(above []sampleRow, width int) (used int) {
	var block [][]string
	for _, row := range slices.Backward(above) {
		cells := s.asHeader(row, width)
		isIndexName := s.namesIndex(row)
		if cells == nil || len(block) == maxHeaderRows || isIndexName && len(block) > 0 {
			break
		}
		block = slices.Insert(block, 0, cells)
	}
	if levels := s.countLevels(block); levels > 0 {
		s.header = joinLevels(block[len(block)-levels:])
		return levels
	}
	if len(block) == 0 || 2*filled(block[len(block)-1]) <= width && width > 1 {
		return 0
	}

	at := s.findNames(block)
	s.header = block[at]
	if at+1 < len(block) {
		s.units = block[at+1]
		s.notes = append(s.notes, fmt.Sprintf("line %d is read as the names, and line %d as their units",
			above[len(above)-len(block)+at].line, above[len(above)-len(block)+at+1].line))
	}
	return len(block) - at
}

// findNames returns the row of a block that has the names. That is the last, unless a row above it
// names the time, or the last is units or repeats itself as units do.
func (s *shape) findNames(block [][]string) int {
	at := len(block) - 1
	if s.width == 1 && (at == 0 || !cell.IsUnit(block[at][0]) || len(block[at][0]) == 1) {
		return at
	}
	namesTime := func(cells []string) bool {
		return roles.IsTimeName(cells[0]) && !slices.ContainsFunc(cells[1:], func(text string) bool { return isValue(text) || roles.IsDate(text) })
	}
	for i := range block {
		// Under "Date,Monday" or "Time,UTC", a row that names the time again is no row of units.
		if namesTime(block[i]) && (i == at || !namesTime(block[i+1]) || len(block[i+1][0]) <= 2 && s.width > 2) {
			return i
		}
	}
	if at > 0 && (s.areUnits(block[at]) || hasRepeats(block[at][:filled(block[at])]) && !hasRepeats(block[at-1]) && countValues(block[at-1]) == 0) {
		return at - 1
	}
	return at
}

// areUnits allows one cell in three to be a unit that we do not know.
func (s *shape) areUnits(cells []string) bool {
	known := 0
	for _, text := range cells[:min(len(cells), s.width)] {
		if text == "" || text == "-" || cell.IsUnit(text) {
			known++
		}
	}
	return 3*known >= 2*s.width
}

// countLevels returns how many of a block's last rows are levels of one header, or 0 if it has no levels.
// They are known by a name for the first column below them, by leaving that column blank, or by repeating names.
func (s *shape) countLevels(block [][]string) int {
	rows := block
	named := len(rows) > 0 && filled(rows[len(rows)-1]) == 1 && s.width > 1
	if named {
		rows = rows[:len(rows)-1]
	}
	levels := 0
	for _, cells := range slices.Backward(rows) {
		if len(cells) != s.width || slices.Contains(cells[1:], "") {
			break
		}
		levels++
	}
	if levels < 2 {
		return 0
	}
	lowest, next := rows[len(rows)-1], rows[len(rows)-2]
	switch {
	case named:
		return levels + 1
	case roles.IsTimeName(next[0]), s.areUnits(lowest) && !hasRepeats(next):
		return 0
	case lowest[0] == "" && next[0] == "", hasRepeats(next) && !roles.IsTimeName(lowest[0]):
		return levels
	}
	return 0
}

func hasRepeats(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}

// joinLevels gives each column a name such as "left/x".
func joinLevels(rows [][]string) []string {
	names := make([]string, len(rows[0]))
	for column := range names {
		var parts []string
		for _, cells := range rows {
			if cells[column] != "" {
				parts = append(parts, cells[column])
			}
		}
		names[column] = strings.Join(parts, "/")
	}
	if last := rows[len(rows)-1]; filled(last) == 1 {
		names[0] = last[0]
	}
	return names
}
