// Package cli declares the verbs and flags of the rffbank command. The Python package's keywords are these same flags.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"

	"github.com/rffbank/rffbank/internal/command"
	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/version"
	"github.com/rffbank/rffbank/stream"
)

// The exit codes besides 0.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

type commands struct {
	Demo     demoCommand     `cmd:"" help:"Damage some generated signals, repair and predict them, and write a report."`
	Predict  predictCommand  `cmd:"" help:"Predict each channel from its own past."`
	Clean    cleanCommand    `cmd:"" help:"Replace impulses and fill gaps, leaving all else untouched."`
	Cancel   cancelCommand   `cmd:"" help:"Take from each channel what the reference channels explain."`
	Identify identifyCommand `cmd:"" help:"Learn how target channels follow from input channels."`
	Classify classifyCommand `cmd:"" help:"Learn to tell two classes of rows apart."`
	Tune     tuneCommand     `cmd:"" help:"Find the best settings for each channel, for --settings."`
	Info     infoCommand     `cmd:"" help:"Say what a file holds."`
	Convert  convertCommand  `cmd:"" help:"Write the same samples in another format."`
	Export   exportCommand   `cmd:"" help:"Write a checkpoint's trained models as JSON, for use in other programs."`
	Merge    mergeCommand    `cmd:"" help:"Join checkpoints of different channels into one."`

	JSON    bool             `help:"Print the result as one JSON object."`
	Quiet   bool             `short:"q" help:"Print only warnings and errors."`
	Version kong.VersionFlag `help:"Print the version."`
}

// session is what a command's Run method is given.
type session struct {
	ctx     context.Context
	stdin   io.Reader
	stdout  io.Writer
	console *command.Console
	// arrays is nil, or stands in for some of the files.
	arrays *memory.Arrays
	// run does a job once its flags are read.
	run Runner
}

// A Runner does a job, as command.Run does.
type Runner func(context.Context, stream.Task, stream.Options, *command.Console) error

// newParser takes a pointer to commands, or to a struct with some of its fields.
func newParser(cli any, more ...kong.Option) *kong.Kong {
	return kong.Must(cli, append(more,
		kong.Name("rffbank"),
		kong.Description("A bank of robust nonlinear adaptive filters for many-channel signals. Try: rffbank demo"),
		kong.Vars{"version": "rffbank " + version.String()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		flagGroups,
		kong.PostBuild(describeSettings),
	)...)
}

// Run is the whole command, and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var cli commands
	answered := false // by --help or --version
	parser := newParser(&cli, kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true }))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	chosen, err := parser.Parse(args)
	if answered {
		return 0
	}
	if err != nil {
		fmt.Fprintf(stderr, "rffbank: %v\nSee rffbank --help, or rffbank COMMAND --help.\n", err)
		return exitUsage
	}

	console := &command.Console{Out: stdout, Err: stderr, Quiet: cli.Quiet, JSON: cli.JSON}
	err = chosen.Run(&session{ctx: ctx, stdin: stdin, stdout: command.GuardTerminal(stdout), console: console, run: command.Run})
	console.EndProgress()
	if err == nil {
		return 0
	}
	fmt.Fprintln(stderr, "rffbank:", message.Printable(message.Flags.Explain(err)))
	if errors.Is(err, stream.ErrInterrupted) {
		return exitInterrupted
	}
	return exitFailure
}
