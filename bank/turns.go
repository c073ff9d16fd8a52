package bank

import (
	"context"
	"fmt"
	"sync"
)

// turns has the calls on a bank or a fleet run one at a time, in the order in which they came.
type turns struct {
	// token holds a value during a call. Unlike a mutex, it can be waited for beside a context.
	token chan struct{}
	// err, once set, is the answer to every call.
	err error
	// saving keeps an older checkpoint from replacing a newer file.
	saving sync.Mutex
}

func newTurns() turns { return turns{token: make(chan struct{}, 1)} }

func (t *turns) lock()   { t.token <- struct{}{} }
func (t *turns) unlock() { <-t.token }

// use runs a call in its turn, unless err is set.
func (t *turns) use(call func() error) error { return t.useUnless(context.Background(), call) }

// useUnless is use, but gives up waiting if ctx ends.
func (t *turns) useUnless(ctx context.Context, call func() error) error {
	select {
	case t.token <- struct{}{}:
	default:
		select {
		case t.token <- struct{}{}:
		case <-ctx.Done():
			return fmt.Errorf("stopped while waiting for another call: %w", ctx.Err())
		}
	}
	defer t.unlock()
	if t.err != nil {
		return t.err
	}
	return call()
}

// fail notes a backend's error, after which the state is unknown and must be neither stepped nor saved.
func (t *turns) fail(err error) error {
	if err != nil {
		t.err = fmt.Errorf("the bank stopped at an earlier error: %w", err)
	}
	return err
}
