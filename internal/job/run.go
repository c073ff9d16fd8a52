package job

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
)

// Run does a task and prints its result. If ctx ends first, it keeps the rows done so far, with the
// state that goes with them, and returns ErrInterrupted.
func Run(ctx context.Context, t Task, o *Options, console *Console) error {
	console.YieldOutput(o.Output)
	result, err := Do(ctx, t, o, console)
	if err != nil {
		return err
	}
	return conclude(console, result, result.Interrupted, int64(result.Rows))
}

// conclude prints the result of a job whose files are written.
func conclude(console *Console, result fmt.Stringer, interrupted bool, rows int64) error {
	if err := console.Result(result); err != nil || !interrupted {
		return err
	}
	return fmt.Errorf("%w; the output has the first %s", ErrInterrupted, quantity(rows, "row"))
}

// Do is Run without printing the result.
func Do(ctx context.Context, t Task, o *Options, console *Console) (*Result, error) {
	if err := o.CheckDestinations(t.Events, t.Report); err != nil {
		return nil, err
	}
	r, wiring, err := t.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	config, err := o.Config(r, t.BankJob(), wiring)
	if err != nil {
		return nil, err
	}
	possible, err := o.possibleTriggers(r, config.Job, wiring.Targets)
	if err != nil {
		return nil, err
	}
	if len(possible.labelled) > 0 {
		// Their codes may have more digits than a float32.
		r.KeepExact()
	}
	if err := o.surveyTriggers(ctx, r, possible.unlabelled, &config); err != nil {
		return nil, err
	}
	m, err := o.Start(config, r, console)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	out, err := newSink(t, o, r, m, wiring, possible)
	if err != nil {
		return nil, err
	}
	defer out.abort()
	out.bypass.noteAtStart(console)

	pipeline := o.Pipeline(r, m, out.consume)
	pipeline.Scores = t.Events != ""
	flow, err := pipeline.Run(ctx, console)
	if err != nil {
		return nil, err
	}

	written, err := out.commit()
	if err != nil {
		return nil, err
	}
	console.Warn(written.Warnings()...)
	out.bypass.noteAtEnd(console)
	triggers := out.bypass.triggers()
	score, err := out.score.finish(m, triggers, cmp.Or(t.Title, o.inputTitle()))
	if err := m.saveAfter(err); err != nil {
		return nil, err
	}
	console.Warn(score.Harm()...)
	return &Result{Outcome: o.Outcome(m, flow, written, console), Events: t.Events, Report: t.Report, Triggers: triggers, Summary: score}, nil
}

func (o *Options) inputTitle() string { return filepath.Base(spellStream(o.Input, "standard input")) }
