// Package console is where the command talks to its user.
package console

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/schollz/progressbar/v3"

	"github.com/rffbank/rffbank/internal/text/message"
)

// standardStream is the path that stands for standard input or output.
const standardStream = "-"

// Console is a job.Monitor. Messages go to Err, and the result to Out.
// No control code in a file's text gets through it.
type Console struct {
	Out, Err io.Writer
	// Quiet leaves only warnings, and the result if it is JSON.
	Quiet bool
	JSON  bool
	// Searching has the bar show the percent of a search, and not rows.
	Searching bool

	bar *progressbar.ProgressBar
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
		c.print(text)
	}
}

// Warn prints a line that the user must see.
func (c *Console) Warn(text string) { c.print("warning: " + text) }

func (c *Console) print(text string) {
	c.EndProgress()
	fmt.Fprintln(c.Err, message.Line(text))
}

// Result prints a command's result: as one line of JSON, or as its own text.
func (c *Console) Result(result fmt.Stringer) error {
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
		text = message.Printable(result.String())
	}
	_, err := io.WriteString(c.Out, text)
	return err
}
