package command

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rffbank/rffbank/stream"
)

// Run does a task and prints its result, also if it ended early with rows to keep.
func Run(ctx context.Context, t stream.Task, o stream.Options, console *Console) error {
	console.YieldOutput(o.Output)
	o.Monitor = console
	done, err := stream.Run(ctx, t, o)
	if done == nil {
		return err
	}
	// A coarse clock can measure no time at all, and JSON has no infinity.
	seconds := max(done.Elapsed, 1).Seconds()
	outcome := Outcome{
		Input: o.Input, Output: o.Output, State: done.State, Events: t.Events, Report: t.Report,
		Ahead: t.Ahead, Lower: t.Lower, Upper: t.Upper, Deviations: t.Deviations, ZScores: t.ZScores,
		Info: done.Backend, Resumed: done.Resumed, Interrupted: err != nil,
		Seconds: seconds, StepsPerSecond: float64(done.Steps) / seconds, Losses: done.Losses, Warnings: console.Warnings(),
	}
	var result fmt.Stringer = &Result{outcome, done.Triggers, done.Chosen, done.Summary}
	if t.Job == stream.Classify {
		result = classified{outcome, done.Classification}
	}
	return cmp.Or(err, console.Result(result))
}
