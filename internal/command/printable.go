package command

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// isControl reports whether a character could redraw a terminal, or reorder its text.
func isControl(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
}

func replaceControl(r rune) rune {
	if isControl(r) {
		return unicode.ReplacementChar
	}
	return r
}

// Printable replaces the control codes in text, and any bytes that are not UTF-8.
func Printable(text string) string { return strings.Map(replaceControl, text) }

// GuardTerminal returns w, or if it is a terminal a writer that does the same as Printable.
func GuardTerminal(w io.Writer) io.Writer {
	if !isTerminal(w) {
		return w
	}
	return transform.NewWriter(w, runes.Map(replaceControl))
}

// escapeControls escapes the control codes that JSON may hold as they are.
func escapeControls(encoded string) string {
	var text strings.Builder
	for _, r := range encoded {
		if isControl(r) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
