// Package cell reads what a cell of text holds: a number, a gap, a name or a label.
package cell

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// Style is how a table spells numbers. The zero value is a decimal point, assumed rather than
// shown, which therefore takes no thousands separators.
type Style struct {
	DecimalComma bool
	Settled      bool // by an option, or by a number that reads only one way
}

// longestSpelledOut is more bytes than any number with separators has.
const longestSpelledOut = 100

var (
	// eitherWay matches 1,234 and 1.234, whose mark may be a decimal or a thousands separator.
	eitherWay = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	// grouped matches digits in threes, once the decimal mark is a point and the separator a comma.
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)

	// ledgerNegative matches (1.5) and 1.5-, as spreadsheets can show −1.5. A bare (1) is more often a heading.
	ledgerNegative = regexp.MustCompile(`^(?:\((\d+[.,][\d.,]*\d)\)|(\d[\d.,]*)-)$`)

	swapMarks = strings.NewReplacer(",", ".", ".", ",")
	// typography undoes the true minus sign, and separators that cannot be a decimal mark.
	typography = strings.NewReplacer("−", "-", " ", ",", "\u00A0", ",", "\u202F", ",", "'", ",", "’", ",")
)

// Parse returns a number and its plain spelling: a decimal point, no separators, all its digits.
func (s Style) Parse(cell string) (v float64, plain string, ok bool) {
	if v, plain, ok = s.parseUsual(cell); ok || cell == "" {
		return v, plain, ok
	}
	return s.parseUsual(respell(cell))
}

// respell narrows full-width digits and puts a ledger's minus sign first.
func respell(cell string) string {
	return ledgerNegative.ReplaceAllString(width.Narrow.String(cell), "-$1$2")
}

func (s Style) parseUsual(cell string) (v float64, plain string, ok bool) {
	if s.DecimalComma {
		cell = swapMarks.Replace(cell)
	}
	if v, ok := ParsePlain(cell); ok {
		return v, cell, true
	}
	markedByComma := strings.Contains(cell, ",")
	cell = typography.Replace(cell)
	if (s.Settled || !markedByComma) && grouped.MatchString(cell) {
		cell = strings.ReplaceAll(cell, ",", "")
	}
	v, ok = ParsePlain(cell)
	return v, cell, ok
}

// ParsePlain is strconv.ParseFloat without Go's own spellings, such as 1_000.
func ParsePlain(text string) (float64, bool) {
	v, err := strconv.ParseFloat(text, 64)
	return v, (err == nil || errors.Is(err, strconv.ErrRange)) && strings.IndexByte(text, '_') < 0
}

// ReadsAs reports in which styles a cell is a number.
func ReadsAs(cell string) (point, comma bool) {
	if IsGap(cell) {
		return false, false
	}
	_, _, point = Style{Settled: true}.Parse(cell)
	_, _, comma = Style{Settled: true, DecimalComma: true}.Parse(cell)
	return point, comma
}

// IsNumber reports whether a cell is a number in either style.
func IsNumber(cell string) bool {
	if _, ok := ParsePlain(cell); ok {
		return !IsGap(cell)
	}
	if len(cell) > longestSpelledOut {
		return false
	}
	point, comma := ReadsAs(cell)
	return point || comma
}

// ReadsEitherWay reports whether a number's one mark may be a decimal mark or a thousands separator.
func ReadsEitherWay(cell string) bool { return eitherWay.MatchString(respell(cell)) }

// Read is Parse for a sample, which may be a gap.
func (s Style) Read(cell string) (v float64, plain string, err error) {
	v, plain, ok := s.Parse(cell)
	if ok && !math.IsNaN(v) {
		return v, plain, nil
	}
	_, unit := SplitUnit(cell)
	switch {
	case IsGap(cell):
		return math.NaN(), "NaN", nil
	case IsNumber(cell):
		err = message.Errorf("does not use the decimal mark of the rows before it; correct it, or give --decimal point or --decimal comma")
	case IsComplex(cell):
		err = errors.New("is a complex number, and complex samples are not supported")
	case unit != "":
		err = errors.New("has a unit that the rows around it do not share; export plain numbers in one unit")
	default:
		err = message.Errorf("is not a number; correct it, empty it to mark a gap, or leave its channel out with --channels")
	}
	return 0, "", fmt.Errorf("%s %w", phrase.Quote(cell), err)
}

// IsComplex reports whether a cell is a complex number, as NumPy, MATLAB or R writes one.
func IsComplex(cell string) bool {
	text := strings.ReplaceAll(strings.Trim(cell, "()"), " ", "")
	text = strings.TrimSuffix(strings.Replace(text, "j", "i", 1), "m") // Julia writes im
	_, err := strconv.ParseComplex(text, 128)
	return err == nil && strings.HasSuffix(text, "i") && strings.ContainsAny(text[1:], "+-")
}
