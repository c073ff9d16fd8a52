package job

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/signalfile"
	"github.com/rffbank/rffbank/internal/trigger"
)

// A checkpoint keeps what the first rows showed in a channel's name, as in "ch3 {trigger}". So a resumed run
// need not wait for rows to judge by, and cannot judge otherwise than the run that it continues.
var verdictSuffixes = map[trigger.Verdict]string{trigger.Silent: " {silent}", trigger.Codes: " {trigger}"}

// surveyTriggers judges some columns by the calibration rows, and adds the verdicts to a new bank's names.
func (o *Options) surveyTriggers(ctx context.Context, r *signalfile.Reader, columns []int, c *bank.Config) error {
	// In a table of metrics, a count that is mostly zero is a signal like any other.
	if len(columns) == 0 || o.resumes() || c.Textbook || r.Info().Long {
		return nil
	}
	verdicts, err := unlessInterrupted(ctx, func() (map[int]trigger.Verdict, error) {
		survey := trigger.NewSurvey(columns)
		err := r.Peek(o.Calibrate, func(b *signalfile.Block) bool { return survey.Add(b.Data, b.Channels) })
		return survey.Verdicts(), err
	})
	if ctx.Err() != nil {
		// Ctrl-C also ends the sender on a pipe, perhaps within a row, which is then no fault.
		return errNothingWritten
	}
	for column, verdict := range verdicts {
		c.Names[column] += verdictSuffixes[verdict]
	}
	return err
}

// resumes reports whether the job is to start from a checkpoint.
func (o *Options) resumes() bool {
	_, err := os.Stat(o.State)
	return err == nil || o.Freeze
}

// takeVerdicts gives a bank's configuration its plain names back, and returns the verdicts by channel.
func takeVerdicts(c *bank.Config) map[int]trigger.Verdict {
	if !passesTriggers(c.Job) {
		return nil
	}
	verdicts := map[int]trigger.Verdict{}
	c.Names = slices.Clone(c.Names)
	for verdict, suffix := range verdictSuffixes {
		for i, name := range c.Names {
			if plain, marked := strings.CutSuffix(name, suffix); marked && verdicts[i] == trigger.Signal {
				c.Names[i], verdicts[i] = plain, verdict
			}
		}
	}
	return verdicts
}
