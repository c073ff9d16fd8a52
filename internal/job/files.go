package job

import (
	"context"
	"fmt"

	"github.com/rffbank/rffbank/internal/signalfile"
)

// Describe prints what a file holds.
func Describe(ctx context.Context, path string, read signalfile.Options, console *Console) error {
	info, err := unlessInterrupted(ctx, func() (signalfile.Info, error) { return signalfile.Describe(path, read) })
	if err != nil {
		return err
	}
	return console.Result(info)
}

// Convert writes the chosen channels of the input in the output's format. Unlike a job, it has nothing
// worth keeping when interrupted.
func Convert(ctx context.Context, o *Options, console *Console) error {
	console.YieldOutput(o.Output)
	if err := o.CheckDestinations(); err != nil {
		return err
	}
	read := o.Read
	read.Select, read.Stdin = []string{o.Channels}, interruptible{ctx, read.Stdin}
	written, err := signalfile.Convert(ctx, o.Input, o.Output, read, o.Write)
	if err != nil && ctx.Err() != nil {
		return ErrInterrupted
	} else if err != nil {
		return err
	}
	console.Warn(written.Warnings()...)
	return console.Result(conversion{o.Input, o.Output, written.Rows, written.Losses, console.Warnings()})
}

// conversion is Convert's result. Its JSON keys mean what they do in a Result.
type conversion struct {
	Input    string            `json:"input"`
	Output   string            `json:"output"`
	Rows     int64             `json:"rows"`
	Losses   []signalfile.Loss `json:"losses,omitempty"`
	Warnings []string          `json:"warnings,omitempty"`
}

func (c conversion) String() string {
	return fmt.Sprintf("Wrote %s to %s.\n", quantity(c.Rows, "row"), spellStream(c.Output, "standard output"))
}
