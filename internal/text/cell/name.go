package cell

import (
	"cmp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var plainSpaces = strings.NewReplacer("\u00A0", " ", "\u202F", " ")

// Appearance is the same for names that differ only in ways that nobody can see: a non-breaking space,
// or an accent stored apart from its letter.
func Appearance(name string) string { return norm.NFC.String(plainSpaces.Replace(name)) }

// Likeness is the same for names that one may have been typed for the other: they differ in case, in width, or in a
// full stop at the end.
func Likeness(name string) string {
	return strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")
}

// CompareLabels orders numbers by value, and then text by its bytes. It is 0 for labels of one class.
func CompareLabels(a, b string) int {
	x, aIsNumber := ParsePlain(a)
	y, bIsNumber := ParsePlain(b)
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Compare(x, y)
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	}
	return strings.Compare(Appearance(a), Appearance(b))
}
