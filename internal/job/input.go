package job

import (
	"context"
	"io"

	"github.com/rffbank/rffbank/internal/signalfile"
)

// Open is signalfile.Open, given up when ctx ends: a pipe may never send its first line.
func Open(ctx context.Context, path string, options signalfile.Options) (*signalfile.Reader, error) {
	return unlessInterrupted(ctx, func() (*signalfile.Reader, error) { return signalfile.Open(path, options) })
}

// unlessInterrupted returns what call does, or leaves it behind when ctx ends. A read cannot be cancelled
// on every system, and the process is about to exit.
func unlessInterrupted[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var (
		result T
		err    error
		done   = make(chan struct{})
	)
	go func() {
		defer close(done)
		result, err = call()
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return *new(T), errNothingWritten
	}
}

// names returns the name of each column of the reader's blocks.
func names(r *signalfile.Reader) []string {
	channels := r.Info().Channels
	list := make([]string, len(channels))
	for i, c := range channels {
		list[i] = c.Name
	}
	return list
}

// pick returns the listed elements.
func pick[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}

// interruptible is a stream whose reads end with a context.
type interruptible struct {
	ctx    context.Context
	stream io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	return unlessInterrupted(r.ctx, func() (int, error) { return r.stream.Read(p) })
}
