package verbs

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/job/request"
	"github.com/rffbank/rffbank/internal/job/settingsfile"
	"github.com/rffbank/rffbank/tune"
)

// search writes the best settings for a job to the output. If ctx ends first, it writes nothing.
func search(ctx context.Context, r request.Request, heard *listener) (fmt.Stringer, error) {
	start, o := time.Now(), r.Options
	if err := filesOf(o).Check(); err != nil {
		return nil, err
	}
	head, err := job.Head(ctx, r.Spec, r.Rows)
	if err != nil {
		return nil, err
	}

	progress := func(share float64) { heard.Progress(int64(100*share), 100) }
	choices, err := tune.Search(ctx, head.Config, head.Samples, tune.Options{Effort: r.Effort, Calibrate: o.Calibrate, Progress: progress})
	if ctx.Err() != nil {
		return nil, interrupt.ErrNothingWritten
	} else if err != nil {
		return nil, err
	}

	file := settingsfile.New(string(r.Job), head.Config, head.Names, choices)
	text, err := file.Marshal()
	if err != nil {
		return nil, err
	}
	err = writeWhole(o, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
	if err != nil {
		return nil, err
	}
	return newTuning(o, file, len(head.Samples)/head.Config.Channels, time.Since(start), heard.warnings), nil
}
