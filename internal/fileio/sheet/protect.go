// Package sheet writes tables of text whose cells stay text in a spreadsheet.
package sheet

import (
	"strings"

	"github.com/rffbank/rffbank/internal/text/cell"
)

// Protect puts an apostrophe before text that a spreadsheet would run as a formula. Text that already
// looks protected gets another, so that Unprotect always returns the original.
func Protect(text string) string {
	if isFormula(strings.TrimLeft(text, "'")) {
		return "'" + text
	}
	return text
}

// Unprotect undoes Protect.
func Unprotect(text string) string {
	if strings.HasPrefix(text, "'") && isFormula(strings.TrimLeft(text, "'")) {
		return text[1:]
	}
	return text
}

func isFormula(text string) bool {
	if len(text) < 2 || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return false
	}
	_, isNumber := cell.ParsePlain(text)
	return !isNumber
}
