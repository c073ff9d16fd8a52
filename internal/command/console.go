package command

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/schollz/progressbar/v3"
)

// standardStream is the path that stands for standard input or output.
const standardStream = "-"

// Console is where a command talks to its user. Messages go to Err, and the result to Out.
// No control code in a file's text gets through it.
type Console struct {
	Out, Err io.Writer
	// Quiet leaves only warnings, and the result if it is JSON.
	Quiet bool
	JSON  bool

	warnings []string
	bar      *progressbar.ProgressBar
}

// YieldOutput moves the result to Err if the data is going to standard output. JSON then has Err to
// itself, so that a program can parse it.
func (c *Console) YieldOutput(dataPath string) {
	if dataPath != standardStream {
		return
	}
	c.Out = c.Err
	if c.JSON {
		c.Err = io.Discard
	}
}

// Note prints a line about what is happening.
func (c *Console) Note(text string) {
	if !c.Quiet {
		c.message(text)
	}
}

// Warn prints a line that the user must see, and keeps it for the JSON.
func (c *Console) Warn(text string) {
	c.message("warning: " + text)
	c.warnings = append(c.warnings, text)
}

func (c *Console) message(text string) {
	c.EndProgress()
	fmt.Fprintln(c.Err, Printable(strings.ReplaceAll(text, "\n", " ")))
}

// Warnings returns what Warn has printed. It is never nil, so JSON always has a list.
func (c *Console) Warnings() []string { return append([]string{}, c.warnings...) }

// Result prints a command's result: as one line of JSON, or as its own text.
func (c *Console) Result(result fmt.Stringer) error {
	c.EndProgress()
	var text string
	switch {
	case c.JSON:
		encoded, err := json.Marshal(result)
		if err != nil {
			return err
		}
		text = escapeControls(string(encoded)) + "\n"
	case c.Quiet:
		return nil
	default:
		text = Printable(result.String())
	}
	_, err := io.WriteString(c.Out, text)
	return err
}
