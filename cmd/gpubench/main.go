// Gpubench times rffbank's backends, checks them against the reference, and repeats the paper's experiments.
// docs/performance.md is its manual.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/rffbank/rffbank/cmd/internal/version"
)

// The exit codes besides 0.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

type commands struct {
	Run     runCommand     `cmd:"" default:"withargs" help:"Time one bank. This is the default."`
	Sweep   sweepCommand   `cmd:"" help:"Time every combination of filters, features and block."`
	Jobs    jobsCommand    `cmd:"" help:"Time predict, clean, cancel, identify and a bank of mixed shapes, at their default settings."`
	Host    hostCommand    `cmd:"" help:"Time the host's share of each job, around a backend that does nothing."`
	Verify  verifyCommand  `cmd:"" help:"Check each backend present against the float64 reference."`
	Devices devicesCommand `cmd:"" help:"List the processor and the GPUs with their measured ceilings, or say why no GPU can be used."`
	Paper   paperCommand   `cmd:"" help:"Repeat the tables and figures of the RFFCCG paper."`
	Report  reportCommand  `cmd:"" hidden:"" help:"Join the results of the steps of check.sh."`

	JSON    bool             `help:"Print the result as one JSON object."`
	Quiet   bool             `short:"q" help:"Print no progress."`
	Version kong.VersionFlag `help:"Print the version."`
}

// session is what a command's Run method is given.
type session struct {
	ctx            context.Context
	stdout, stderr io.Writer
	json, quiet    bool
}

// result is what a command prints.
type result interface {
	WriteText(io.Writer) error
}

func (s *session) print(r result) error {
	if s.json {
		return writeJSON(s.stdout, r)
	}
	return r.WriteText(s.stdout)
}

func writeJSON(w io.Writer, r result) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func (s *session) progress(line string) {
	if !s.quiet {
		fmt.Fprintln(s.stderr, line)
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, another ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run is the whole command, and returns its exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var cli commands
	answered := false // by --help or --version
	parser := kong.Must(&cli,
		kong.Name("gpubench"),
		kong.Description("Time and check rffbank's CPU and GPU backends. For the flags of the default command: gpubench run --help"),
		kong.Vars{"version": "gpubench " + version.String()},
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { answered = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.WithHyphenPrefixedParameters(true),
	)
	command, err := parser.Parse(args)
	if answered {
		return 0
	}
	if err != nil {
		fmt.Fprintf(stderr, "gpubench: %v\nSee gpubench --help, or gpubench COMMAND --help.\n", err)
		return exitUsage
	}

	switch err = command.Run(&session{ctx, stdout, stderr, cli.JSON, cli.Quiet}); {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "gpubench: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(stderr, "gpubench:", err)
	return exitFailure
}
