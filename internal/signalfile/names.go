package signalfile

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

var plainSpaces = strings.NewReplacer("\u00A0", " ", "\u202F", " ")

// appearance is the same for names that differ only in ways that nobody can see: a non-breaking space,
// or an accent stored apart from its letter.
func appearance(name string) string { return norm.NFC.String(plainSpaces.Replace(name)) }
