// Rffbank predicts, cleans, cancels, identifies and classifies many-channel signals in files and streams.
// docs/command-line.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/rffbank/rffbank/internal/command"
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
}

func main() {
	// A closed pipe is then an error like any other, after which temporary files are removed.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(run(untilSignalled(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole command, and returns its exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var cli commands
	answered := false // by --help or --version
	parser := kong.Must(&cli,
		kong.Name("rffbank"),
		kong.Description("A bank of robust nonlinear adaptive filters for many-channel signals. Try: rffbank demo"),
		kong.Vars{"version": "rffbank " + version.String()},
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { answered = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		flagGroups,
		kong.PostBuild(describeSettings),
	)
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
	err = chosen.Run(&session{ctx, stdin, command.GuardTerminal(stdout), console})
	console.EndProgress()
	if err == nil {
		return 0
	}
	fmt.Fprintln(stderr, "rffbank:", command.Printable(command.InFlags(err).Error()))
	if errors.Is(err, stream.ErrInterrupted) {
		return exitInterrupted
	}
	return exitFailure
}
