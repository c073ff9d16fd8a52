// Package interrupt gives up on a read when a context ends, since a pipe may never send again.
package interrupt

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// ErrInterrupted is the error of work whose context ended before its input did.
var ErrInterrupted = errors.New("interrupted")

// ErrNothingWritten is ErrInterrupted before there was anything to keep.
var ErrNothingWritten = fmt.Errorf("%w; nothing was written", ErrInterrupted)

// Call returns what call does, or leaves it behind when ctx ends. A read cannot be cancelled on every system.
func Call[T any](ctx context.Context, call func() (T, error)) (T, error) {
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
		return *new(T), ErrNothingWritten
	}
}

// Reader returns a stream whose reads end with ctx.
func Reader(ctx context.Context, stream io.Reader) io.Reader { return reader{ctx, stream} }

type reader struct {
	ctx    context.Context
	stream io.Reader
}

func (r reader) Read(p []byte) (int, error) {
	return Call(r.ctx, func() (int, error) { return r.stream.Read(p) })
}
