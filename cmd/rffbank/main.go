// Rffbank predicts, cleans, cancels, identifies and classifies many-channel signals in files and streams.
// docs/reference.md is its manual, and internal/job/request declares its flags.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/rffbank/rffbank/cmd/rffbank/internal/cli"
)

func main() {
	// A closed pipe is then an error like any other, after which temporary files are removed.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(cli.Run(untilSignalled(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
