// Package cli is the whole rffbank command, from its arguments to its exit code.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rffbank/rffbank/cmd/internal/version"
	"github.com/rffbank/rffbank/cmd/rffbank/internal/console"
	"github.com/rffbank/rffbank/cmd/rffbank/internal/demo"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/job/request"
	"github.com/rffbank/rffbank/internal/job/verbs"
	"github.com/rffbank/rffbank/internal/text/message"
)

// The exit codes besides 0.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Run carries out a command line, and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	r, printing, err := request.Parse(args, version.String(), stdout)
	if errors.Is(err, request.ErrAnswered) {
		return 0
	}
	if err != nil {
		fmt.Fprintf(stderr, "rffbank: %s\nSee rffbank --help, or rffbank COMMAND --help.\n", message.Printable(err.Error()))
		return exitUsage
	}

	user := &console.Console{Out: stdout, Err: stderr, Quiet: printing.Quiet, JSON: printing.JSON, Searching: r.Verb.Is(request.Tunes)}
	user.YieldOutput(r.Output)
	r.Read.Stdin, r.Write.Stdout, r.Monitor = stdin, console.GuardTerminal(stdout), user
	result, err := do(ctx, *r)
	user.EndProgress()
	if result != nil {
		err = cmp.Or(err, user.Result(result))
	}
	if err == nil {
		return 0
	}
	fmt.Fprintln(stderr, "rffbank:", message.Printable(message.Flags.Explain(err)))
	if errors.Is(err, job.ErrInterrupted) {
		return exitInterrupted
	}
	return exitFailure
}

func do(ctx context.Context, r request.Request) (fmt.Stringer, error) {
	if r.Verb == request.Demo {
		return demo.Run(ctx, r.Options, r.Report)
	}
	return verbs.Do(ctx, r)
}
