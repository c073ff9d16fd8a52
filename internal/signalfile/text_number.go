package signalfile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// numberStyle is how a table spells numbers. The zero value is a decimal point, assumed rather than
// shown, which therefore takes no thousands separators.
type numberStyle struct {
	decimalComma bool
	settled      bool // by an option, or by a number that reads only one way
}

var (
	// eitherWay matches 1,234 and 1.234, whose mark may be a decimal or a thousands separator.
	eitherWay = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	// grouped matches digits in threes, once the decimal mark is a point and the separator a comma.
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)

	swapMarks = strings.NewReplacer(",", ".", ".", ",")
	// typography undoes the true minus sign, and separators that cannot be a decimal mark.
	typography = strings.NewReplacer("−", "-", " ", ",", "\u00A0", ",", "\u202F", ",", "'", ",", "’", ",")
)

func isMissing(cell string) bool {
	switch cell {
	case "", "-", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "None", "NaN", "nan", "NAN", "-nan", `\N`:
		return true
	}
	return false
}

// parse returns a number and its plain spelling: a decimal point, no separators, all its digits.
func (s numberStyle) parse(cell string) (v float64, plain string, ok bool) {
	if s.decimalComma {
		cell = swapMarks.Replace(cell)
	}
	if v, ok := parsePlain(cell); ok {
		return v, cell, true
	}
	markedByComma := strings.Contains(cell, ",")
	cell = typography.Replace(cell)
	if (s.settled || !markedByComma) && grouped.MatchString(cell) {
		cell = strings.ReplaceAll(cell, ",", "")
	}
	v, ok = parsePlain(cell)
	return v, cell, ok
}

// parsePlain is strconv.ParseFloat without Go's own spellings, such as 1_000.
func parsePlain(text string) (float64, bool) {
	v, err := strconv.ParseFloat(text, 64)
	return v, (err == nil || errors.Is(err, strconv.ErrRange)) && strings.IndexByte(text, '_') < 0
}

// readsAs reports in which styles a cell is a number.
func readsAs(cell string) (point, comma bool) {
	if isMissing(cell) {
		return false, false
	}
	_, _, point = numberStyle{settled: true}.parse(cell)
	_, _, comma = numberStyle{settled: true, decimalComma: true}.parse(cell)
	return point, comma
}

func isNumber(cell string) bool {
	if _, ok := parsePlain(cell); ok {
		return !isMissing(cell)
	}
	point, comma := readsAs(cell)
	return point || comma
}

// setCell stores a cell of text in a block, as a number or as a label's code.
func (s numberStyle) setCell(b *Block, pick *selection, row, column int, cell string) error {
	i := row*b.Channels + column
	if pick.isLabel(column) {
		code, err := pick.labels[column].code(unprotect(cell))
		b.set(i, code)
		return err
	}
	v, plain, err := s.read(cell)
	b.setCell(i, v, plain)
	return err
}

// read is parse for a sample, which may be missing.
func (s numberStyle) read(cell string) (v float64, plain string, err error) {
	if isMissing(cell) {
		return math.NaN(), "NaN", nil
	}
	v, plain, ok := s.parse(cell)
	switch {
	case ok:
		return v, plain, nil
	case isNumber(cell):
		return 0, "", fmt.Errorf("%s does not use the decimal mark of the rows before it; correct it, or give --decimal point or --decimal comma", quoted(cell))
	}
	return 0, "", fmt.Errorf("%s is not a number; correct it, or empty it to mark a gap", quoted(cell))
}

// sniffNumbers settles the decimal mark from the value columns of the first rows.
func sniffNumbers(rows []sampleRow, columns []int, delimiter rune, option string) (numberStyle, error) {
	if option != "" {
		return numberStyle{decimalComma: option == "comma", settled: true}, nil
	}
	var doubt error
	for _, row := range rows {
		for _, column := range columns {
			cell := row.cell(column)
			if !strings.ContainsAny(cell, ".,") {
				continue
			}
			if point, comma := readsAs(cell); point != comma {
				return numberStyle{decimalComma: comma, settled: true}, nil
			}
			// A point is doubtful only among semicolons, the sign of a locale that groups with it.
			if doubt == nil && eitherWay.MatchString(cell) && (delimiter == ';' || strings.Contains(cell, ",")) {
				doubt = fmt.Errorf("line %d: %s may have a decimal mark or a thousands separator; give --decimal point or --decimal comma", row.line, quoted(cell))
			}
		}
	}
	return numberStyle{}, doubt
}

// time returns a time cell as written, except that seconds get the decimal point that outputs use.
func (s numberStyle) time(cell string) string {
	if s.decimalComma && strings.Contains(cell, ",") {
		if _, plain, ok := s.parse(cell); ok {
			return plain
		}
	}
	return unprotect(cell)
}
