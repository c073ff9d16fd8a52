package job

import (
	"encoding/json"
	"fmt"
	"io"
)

// Console is where a job talks to its user. Messages go to Err, and the result to Out.
type Console struct {
	Out, Err io.Writer
	// Quiet leaves only warnings, and the result if it is JSON.
	Quiet bool
	JSON  bool

	warnings []string
}

// YieldOutput moves the result to Err if the data is going to standard output. JSON then has Err to
// itself, so that a program can parse it.
func (c *Console) YieldOutput(dataPath string) {
	if dataPath != standardStream {
		return
	}
	if c.Out = c.Err; c.JSON {
		c.Err = io.Discard
	}
}

// Note prints a line about what is happening.
func (c *Console) Note(text string) {
	if !c.Quiet {
		fmt.Fprintln(c.Err, text)
	}
}

// Warn prints lines that the user must see, and keeps them for the JSON.
func (c *Console) Warn(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(c.Err, "warning:", line)
	}
	c.warnings = append(c.warnings, lines...)
}

// Warnings returns what Warn has printed.
func (c *Console) Warnings() []string { return c.warnings }

// Result prints a command's result: as one line of JSON, or as its own text.
func (c *Console) Result(result fmt.Stringer) (err error) {
	switch {
	case c.JSON:
		err = json.NewEncoder(c.Out).Encode(result)
	case !c.Quiet:
		_, err = io.WriteString(c.Out, result.String())
	}
	return err
}
