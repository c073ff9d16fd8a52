package stream

import (
	"context"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job"
)

// A request. go doc gives the fields of each under internal/job.
type (
	// Task is a job, with what sets it apart from the others: its references, targets and extra files.
	Task = job.Task
	// Options are what every job takes. Only Input and Output are required.
	Options = job.Options
	// Monitor hears the notes, warnings and progress of a run.
	Monitor = job.Monitor
	// Job says what the output holds.
	Job = bank.Job
)

// The jobs.
const (
	Predict  = job.Predict
	Clean    = job.Clean
	Cancel   = job.Cancel
	Identify = job.Identify
	Classify = job.Classify
)

// What comes back.
type (
	// Result describes a run whose files are written.
	Result = job.Result
	// Summary is the score of each channel. Its Table method lays them out for a terminal.
	Summary = job.Summary
	// Classification is the same for each label column of Classify.
	Classification = job.Classification
	// Trigger is a channel that was passed through.
	Trigger = job.Trigger
	// Chosen is the candidate that a channel of Cancel or Identify ended on.
	Chosen = job.Chosen
	// Excerpt is the first rows of an input, with the bank that would filter them.
	Excerpt = job.Excerpt
	// Layout is what a task does with its input's channels.
	Layout = job.Layout
)

// ErrInterrupted is within the error of a run whose context ended before its input did.
var ErrInterrupted = job.ErrInterrupted

// Run does a task. Its files appear whole or not at all, and the checkpoint comes last.
//
// If ctx ends first, or the input is a pipe that fails, Run keeps the rows done so far with the state that
// goes with them. It then returns both their Result and an error. After any other error the Result is nil.
func Run(ctx context.Context, t Task, o Options) (*Result, error) {
	return job.Run(ctx, job.Spec{Task: t, Options: o})
}

// Head reads up to the given number of rows, for tune.Search. Zero suits it to the number of channels.
func Head(ctx context.Context, t Task, o Options, rows int) (Excerpt, error) {
	return job.Head(ctx, job.Spec{Task: t, Options: o}, rows)
}

// Describe returns a task's layout, so that its channels can be shared out. It makes no bank and writes nothing.
func Describe(ctx context.Context, t Task, o Options) (Layout, error) {
	return job.Describe(ctx, job.Spec{Task: t, Options: o})
}
