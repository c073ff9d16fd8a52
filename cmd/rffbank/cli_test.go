package main

import "github.com/rffbank/rffbank/cmd/rffbank/internal/cli"

// The tests run the command in their own process, as main does.
var run = cli.Run

// The exit codes that docs/reference.md promises.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)
