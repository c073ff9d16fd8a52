package verbs

import (
	"context"
	"fmt"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// convert writes the chosen channels of the input in the output's format. Unlike a job, it has nothing
// worth keeping when interrupted.
func convert(ctx context.Context, o job.Options, heard *listener) (fmt.Stringer, error) {
	if err := filesOf(o).Check(); err != nil {
		return nil, err
	}
	read := o.Read
	read.Select, read.Stdin = []string{o.Channels}, interrupt.Reader(ctx, read.Stdin)
	done, err := recording.Convert(ctx, o.Input, o.Output, read, o.Write)
	if err != nil && ctx.Err() != nil {
		return nil, job.ErrInterrupted
	}
	if done == nil {
		return nil, err
	}
	for _, note := range done.Notes {
		heard.Note("note: " + note)
	}
	for _, warning := range done.Warnings {
		heard.Warn(warning)
	}
	return conversion{o.Input, o.Output, done.Rows, done.Losses, heard.warnings}, err
}

// filesOf lists the files of a command that has one input and one output.
func filesOf(o job.Options) atomicfile.Plan {
	return atomicfile.Plan{
		Inputs: recording.Files(o.Input, o.Read.Format), Output: o.Output, Stdin: o.Read.Stdin, Stdout: o.Write.Stdout,
		NotFiles: o.Read.Arrays.Paths(),
	}
}

// conversion is convert's result. Its JSON keys mean what they do in a Result.
type conversion struct {
	Input    string           `json:"input"`
	Output   string           `json:"output"`
	Rows     int64            `json:"rows"`
	Losses   []recording.Loss `json:"losses,omitempty"`
	Warnings []string         `json:"warnings"`
}

func (c conversion) String() string {
	return fmt.Sprintf("Wrote %s to %s.\n", phrase.Count(c.Rows, "row"), phrase.Path(c.Output, "standard output"))
}
