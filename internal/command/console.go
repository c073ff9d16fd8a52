package command

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/schollz/progressbar/v3"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/stream"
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
	// Listener is nil, or takes the messages, progress and result, which are then not printed.
	Listener Listener

	warnings []string
	bar      *progressbar.ProgressBar
}

// A Listener is a program that has the command within it.
type Listener interface {
	stream.Monitor
	Result(fmt.Stringer)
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
	if c.Listener != nil {
		c.Listener.Note(text)
	} else if !c.Quiet {
		c.print(text)
	}
}

// Warn prints a line that the user must see, and keeps it for the JSON.
func (c *Console) Warn(text string) {
	c.warnings = append(c.warnings, text)
	if c.Listener != nil {
		c.Listener.Warn(text)
	} else {
		c.print("warning: " + text)
	}
}

func (c *Console) print(text string) {
	c.EndProgress()
	fmt.Fprintln(c.Err, message.Line(text))
}

// Warnings returns what Warn has printed. It is never nil, so JSON always has a list.
func (c *Console) Warnings() []string { return append([]string{}, c.warnings...) }

// Result prints a command's result: as one line of JSON, or as its own text.
func (c *Console) Result(result fmt.Stringer) error {
	c.EndProgress()
	var text string
	switch {
	case c.Listener != nil:
		c.Listener.Result(result)
		return nil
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
