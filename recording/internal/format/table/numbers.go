package table

import (
	"cmp"
	"strings"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/roles"
)

// isValue reports whether a cell is a number, with or without a unit after it.
func isValue(text string) bool {
	if cell.IsNumber(text) {
		return true
	}
	_, unit := cell.SplitUnit(text)
	return unit != ""
}

func countValues(cells []string) (n int) {
	for _, text := range cells {
		if isValue(text) {
			n++
		}
	}
	return n
}

// sniffNumbers settles the decimal mark from the first rows. A time has a say only if no sample has a mark.
func (s *shape) sniffNumbers(options format.Options) (cell.Style, error) {
	if option := options.Table.Decimal; option != "" {
		return cell.Style{DecimalComma: option == "comma", Settled: true}, nil
	}
	var times, samples []int
	for column, numeric := range s.numeric {
		if numeric && s.header != nil && roles.IsTimeName(s.header[column]) {
			times = append(times, column)
		} else if numeric {
			samples = append(samples, column)
		}
	}
	style, doubt := s.styleOf(samples)
	if style.Settled {
		return style, nil
	}
	if byTimes, _ := s.styleOf(times); byTimes.DecimalComma {
		return byTimes, nil
	}
	return style, doubt
}

// styleOf returns the style of the first number that reads only one way, or else any doubt about the others.
func (s *shape) styleOf(columns []int) (_ cell.Style, doubt error) {
	for _, row := range s.rows {
		for _, column := range columns {
			text, _ := cell.SplitUnit(row.cell(column))
			if !strings.ContainsAny(text, ".,") {
				continue
			}
			if point, comma := cell.ReadsAs(text); point != comma {
				return cell.Style{DecimalComma: comma, Settled: true}, nil
			}
			// A point is doubtful only among semicolons, the sign of a locale that groups with it.
			if doubt == nil && cell.ReadsEitherWay(text) && (s.delimiter == ';' || strings.Contains(text, ",")) {
				doubt = message.Errorf("line %d: %s may have a decimal mark or a thousands separator; give --decimal point or --decimal comma", row.line, phrase.Quote(text))
			}
		}
	}
	return cell.Style{}, doubt
}

// findSuffixes finds the columns in which most numbers have a unit after them, and makes that the column's.
func (s *shape) findSuffixes() {
	s.suffixes = make([]string, s.width)
	for column, numeric := range s.numeric {
		lead := 0 // of numbers with a unit over those without
		var first string
		for _, row := range s.rows {
			if _, unit := cell.SplitUnit(row.cell(column)); unit != "" {
				lead, first = lead+1, cmp.Or(first, unit)
			} else if !cell.IsMissing(row.cell(column)) {
				lead--
			}
		}
		if !numeric || lead <= 0 {
			continue
		}
		if s.units == nil {
			s.units = make([]string, s.width)
		}
		s.suffixes[column], s.units[column] = first, first
	}
}

// withoutUnit takes its column's unit off a number.
func (s *shape) withoutUnit(text string, column int) string {
	if s.suffixes[column] == "" {
		return text
	}
	if number, unit := cell.SplitUnit(text); unit == s.suffixes[column] {
		return number
	}
	return text
}
