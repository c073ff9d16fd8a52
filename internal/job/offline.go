package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/recording"
)

var errOfflinePipe = errors.New("--offline reads its input several times, so it needs a file and not a pipe; save the input first, or leave --offline out")

// checkOffline refuses what an offline run cannot do, before the input is opened.
func (t Task) checkOffline(o *Options) error {
	switch {
	case !t.Offline:
		return nil
	case t.Job == Predict || t.Job == Classify:
		return fmt.Errorf("%s cannot run offline, since it would have seen what it predicts", t.Job)
	case o.Input == standardStream:
		return errOfflinePipe
	case o.Freeze:
		return errors.New("--offline learns from the whole recording, and --freeze learns nothing; give only one of them")
	case t.Job == Clean && (o.State != "" || o.SaveState != ""):
		return errors.New("clean --offline keeps no state from one recording to the next; leave out --state and --save-state")
	}
	return nil
}

// flow passes the input through the bank to the sink.
func (r *run) flow(ctx context.Context, out sink) (pipeline.Flow, error) {
	p, o := r.pipeline(out), r.options
	if !r.task.Offline {
		return p.Run(ctx)
	}
	if unused := o.Settings; r.task.Job == Clean {
		unused.Threshold = 0
		if unused != (bank.Settings{}) || o.SettingsFile != "" || o.Textbook {
			r.warn("clean --offline fits a two-sided model of its own, and of the filters' settings it uses only --threshold and --no-repair")
		}
	}
	return p.RunOffline(ctx, func() (*recording.Reader, error) {
		in, err := r.task.open(ctx, o)
		if err != nil {
			return nil, err
		}
		return in.Reader, nil
	})
}
