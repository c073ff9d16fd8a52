package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/cli"
	"github.com/rffbank/rffbank/internal/command"
	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/stream"
)

type request struct {
	Action  string       `json:"action"`
	Args    []string     `json:"args"`
	Outputs []string     `json:"outputs"`
	Input   memory.Input `json:"input"`
}

// Call is one command line on arrays. Its methods may be called from any goroutine.
type Call struct {
	args   []string
	runner cli.Runner
	arrays memory.Arrays

	start  sync.Once
	ctx    context.Context
	cancel context.CancelFunc
	// ended is closed once err and stepper are final.
	ended   chan struct{}
	err     error
	stepper *stream.Stepper

	listener listener
	// taking guards the outputs of a call that has ended.
	taking sync.Mutex
}

func newCall(text string) *Call {
	c := &Call{ended: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	var r request
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		c.refuse(fmt.Errorf("the request is not the JSON that rffbank.h describes: %w", err))
		return c
	}
	c.args, c.arrays.Input, c.arrays.Outputs = r.Args, r.Input, map[string]*memory.Output{}
	for _, path := range r.Outputs {
		c.arrays.Outputs[path] = &memory.Output{}
	}
	c.runner = map[string]cli.Runner{"run": command.Run, "describe": c.describe, "open": c.open}[r.Action]
	return c
}

// refuse ends a call that has not started.
func (c *Call) refuse(err error) {
	c.start.Do(func() {
		c.err = err
		close(c.ended)
	})
}

func (c *Call) run() {
	defer close(c.ended)
	defer catch(&c.err)
	if c.runner == nil {
		c.err = errors.New(`the action must be "run", "describe" or "open"`)
		return
	}
	c.err = cli.Embedded{Arrays: &c.arrays, Listener: &c.listener, Runner: c.runner}.Do(c.ctx, c.args)
}

func (c *Call) describe(ctx context.Context, t stream.Task, o stream.Options, _ *command.Console) error {
	layout, err := stream.Describe(ctx, t, o)
	c.listener.change(func(r *Reply) { r.Layout = &layout })
	return err
}

func (c *Call) open(ctx context.Context, t stream.Task, o stream.Options, console *command.Console) error {
	o.Monitor = console
	s, err := stream.NewStepper(ctx, t, o)
	if err != nil {
		return err
	}
	c.stepper = s
	c.listener.change(func(r *Reply) { r.Layout, r.Bank = &s.Layout, &Opened{s.Names, s.Samples(), s.Info()} })
	return nil
}

// Wait starts the call if need be, and waits at most so long for its end.
func (c *Call) Wait(patience time.Duration) (_ Progress, ended bool) {
	c.start.Do(func() { go c.run() })
	select {
	case <-c.ended:
	case <-time.After(patience):
	}
	return c.listener.progressSoFar(), c.hasEnded()
}

func (c *Call) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// failure is nil only for a call that has ended well.
func (c *Call) failure() error {
	if !c.hasEnded() {
		return errors.New("the call has not ended; wait for it")
	}
	return c.err
}

// Reply returns what the call has to say.
func (c *Call) Reply() Reply {
	reply := c.listener.replySoFar()
	if err := c.failure(); err != nil {
		reply.Error = Explain(err)
		return reply
	}
	c.taking.Lock()
	defer c.taking.Unlock()
	reply.Outputs = map[string]memory.Output{}
	for path, out := range c.arrays.Outputs {
		if out.Rows > 0 {
			reply.Outputs[path] = *out
		}
	}
	return reply
}

// Take returns an output's samples, which the call then no longer owns, or nil.
func (c *Call) Take(path string) []byte {
	if c.failure() != nil {
		return nil
	}
	return c.take(path)
}

func (c *Call) take(path string) (data []byte) {
	c.taking.Lock()
	defer c.taking.Unlock()
	if out := c.arrays.Outputs[path]; out != nil {
		data, out.Data = out.Data, nil
	}
	return data
}

func (c *Call) openedBank() (*stream.Stepper, error) {
	if err := c.failure(); err != nil {
		return nil, err
	}
	if c.stepper == nil {
		return nil, errors.New(`the call has no bank; its action must be "open"`)
	}
	return c.stepper, nil
}

// Step steps the call's bank until the rows or the time run out, and returns the rows done.
func (c *Call) Step(in, out []float32, patience time.Duration) (rows int, err error) {
	defer catch(&err)
	s, err := c.openedBank()
	if err != nil {
		return 0, err
	}
	ctx, stop := context.WithTimeout(context.Background(), patience)
	defer stop()
	rows, err = s.Step(ctx, in, out)
	if errors.Is(err, context.DeadlineExceeded) {
		return rows, nil
	}
	return rows, err
}

// Save writes the checkpoint of the call's bank.
func (c *Call) Save(path string) (err error) {
	defer catch(&err)
	s, err := c.openedBank()
	if err != nil {
		return err
	}
	return s.SaveFile(path)
}

func (c *Call) release() {
	c.refuse(bank.ErrClosed)
	// The arrays go first. The job then cannot finish an output that nobody will take, and save a state to go with it.
	c.arrays.Return()
	c.cancel()
	<-c.ended
	for path := range c.arrays.Outputs {
		if data := c.take(path); data != nil {
			_, _ = c.arrays.Resize(data, 0) // Freeing cannot fail.
		}
	}
	if c.stepper != nil {
		_ = c.stepper.Close() // Its owner has let it go, and could do nothing about a failure.
	}
}
