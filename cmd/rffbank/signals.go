package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilSignalled returns a context that ends at Ctrl-C, at SIGTERM or when the terminal closes.
func untilSignalled() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		// This one is never stopped, because a terminal that closes may signal twice.
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	// After the first signal, another Ctrl-C or SIGTERM ends the process at once.
	context.AfterFunc(ctx, stop)
	return ctx
}
