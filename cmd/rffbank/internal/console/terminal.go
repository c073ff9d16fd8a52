package console

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/rffbank/rffbank/internal/text/message"
)

// GuardTerminal returns w, or if it is a terminal a writer that replaces control codes.
func GuardTerminal(w io.Writer) io.Writer {
	if !isTerminal(w) {
		return w
	}
	return transform.NewWriter(w, runes.Map(message.ReplaceControl))
}

// escapeControls escapes the control codes that JSON may hold as they are.
func escapeControls(encoded string) string {
	var text strings.Builder
	for _, r := range encoded {
		if message.IsControl(r) {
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
