package job

import (
	"context"
	"os"

	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/stage/trigger"
	"github.com/rffbank/rffbank/recording"
)

// possibleTriggers are the targets that --channels does not name, as columns of the reader's blocks.
type possibleTriggers struct{ labelled, unlabelled []int }

// findTriggers sorts the targets by their labels, and judges the unlabelled ones by their first rows.
func (r *run) findTriggers(ctx context.Context) (p possibleTriggers, err error) {
	in := r.input
	if !checkpoint.PassesTriggers(in.config.Job) {
		return p, nil
	}
	named, err := in.Named(r.options.Channels)
	if err != nil {
		return p, err
	}
	for _, column := range in.wiring.targets {
		switch c := in.Info().Channels[column]; {
		case named[c.Index]:
		case c.Trigger || trigger.IsName(c.Name):
			p.labelled = append(p.labelled, column)
		default:
			p.unlabelled = append(p.unlabelled, column)
		}
	}
	if len(p.labelled) > 0 {
		// Their codes may have more digits than a float32.
		in.KeepExact()
	}
	return p, r.surveyTriggers(ctx, p.unlabelled)
}

// surveyTriggers judges some columns by the calibration rows, and adds the verdicts to a new bank's names.
func (r *run) surveyTriggers(ctx context.Context, columns []int) error {
	in, o := r.input, r.options
	// In a table of metrics, a count that is mostly zero is a signal like any other.
	if len(columns) == 0 || o.resumes() || in.config.Textbook || in.Info().Long {
		return nil
	}
	verdicts, _ := interrupt.Call(ctx, func() (map[int]trigger.Verdict, error) {
		survey := trigger.NewSurvey(columns)
		in.Peek(o.calibrationRows(), func(b *recording.Block) bool { return survey.Add(b.Data, b.Channels) })
		return survey.Verdicts(), nil
	})
	if ctx.Err() != nil {
		return interrupt.ErrNothingWritten
	}
	checkpoint.PutVerdicts(&in.config, verdicts)
	return nil
}

// resumes reports whether the job is to start from a checkpoint.
func (o *Options) resumes() bool {
	_, err := os.Stat(o.State)
	return err == nil || o.Freeze
}
