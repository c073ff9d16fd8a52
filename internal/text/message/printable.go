package message

import (
	"strings"
	"unicode"
)

// IsControl reports whether a character could redraw a terminal, or reorder its text.
func IsControl(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
}

// ReplaceControl returns U+FFFD for a control code, and any other character as it is.
func ReplaceControl(r rune) rune {
	if IsControl(r) {
		return unicode.ReplacementChar
	}
	return r
}

// Printable replaces the control codes in text, and any bytes that are not UTF-8.
func Printable(text string) string { return strings.Map(ReplaceControl, text) }

// Line is Printable for a note or a warning, which takes one line.
func Line(text string) string { return Printable(strings.ReplaceAll(text, "\n", " ")) }
