package command

import (
	"context"
	"time"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/job/settingsfile"
	"github.com/rffbank/rffbank/stream"
	"github.com/rffbank/rffbank/tune"
)

// Tuner searches for a task's settings.
type Tuner struct {
	// Rows is as in stream.Head, and Effort as in tune.Options.
	Rows   int
	Effort float64
}

// Run writes the settings to o.Output. If ctx ends first, it writes nothing.
func (t Tuner) Run(ctx context.Context, task stream.Task, o stream.Options, console *Console) error {
	start := time.Now()
	console.YieldOutput(o.Output)
	if err := filesOf(o).Check(); err != nil {
		return err
	}
	o.Monitor = console
	head, err := stream.Head(ctx, task, o, t.Rows)
	if err != nil {
		return err
	}

	choices, err := tune.Search(ctx, head.Config, head.Samples, tune.Options{Effort: t.Effort, Calibrate: o.Calibrate, Progress: console.searchProgress})
	if ctx.Err() != nil {
		return interrupt.ErrNothingWritten
	} else if err != nil {
		return err
	}

	file := settingsfile.New(string(task.Job), head.Config, head.Names, choices)
	text, err := file.Marshal()
	if err != nil {
		return err
	}
	if o.Output == standardStream {
		_, err = o.Write.Stdout.Write(text)
	} else {
		err = atomicfile.WriteFile(o.Output, text)
	}
	if err != nil {
		return err
	}
	return console.Result(newTuning(o, file, len(head.Samples)/head.Config.Channels, time.Since(start), console.Warnings()))
}
