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
	if err := console.Result(result); err != nil {
		return err
	}
	if result.Interrupted {
		return fmt.Errorf("%w after %s, which are written", ErrInterrupted, quantity(int64(result.Rows), "row"))
	}
	return nil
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
	m, err := o.Start(o.Config(r, t.BankJob(), wiring), r, console)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	out, err := newSink(t, o, r, m, wiring)
	if err != nil {
		return nil, err
	}
	defer out.abort()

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
	score, err := out.score.finish(m, cmp.Or(t.Title, filepath.Base(spellStream(o.Input, "standard input"))))
	if err == nil {
		err = m.Save()
	}
	if err != nil {
		return nil, fmt.Errorf("%w (the output is whole, and the state is not saved)", err)
	}
	return &Result{Outcome: o.Outcome(m, flow, written, console), Events: t.Events, Report: t.Report, Summary: score}, nil
}
