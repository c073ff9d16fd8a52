package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/job/request"
	"github.com/rffbank/rffbank/internal/job/verbs"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording"
)

// envelope is the request that rffbank.h describes. It has either Args, or a Verb with its Spec.
type envelope struct {
	Action  string                     `json:"action"`
	Verb    string                     `json:"verb"`
	Spec    map[string]json.RawMessage `json:"spec"`
	Args    []string                   `json:"args"`
	Bank    uint64                     `json:"bank"`
	Outputs []string                   `json:"outputs"`
	Input   memory.Input               `json:"input"`
}

// spelling names the settings as the caller gave them.
func (e *envelope) spelling() message.Spelling {
	if e.Args != nil {
		return message.Flags
	}
	return message.Keywords
}

func (e *envelope) request() (*request.Request, error) {
	if e.Args != nil {
		r, _, err := request.Parse(e.Args, "", io.Discard)
		return r, err
	}
	r, err := request.FromJSON(e.Verb, e.Spec)
	if err == nil {
		r.Input = memory.InputPath
	}
	return r, err
}

// Call is one request on arrays. Its methods may be called from any goroutine.
type Call struct {
	asked  envelope
	arrays memory.Arrays
	// other is the call that asked.Bank names.
	other *Call

	start  sync.Once
	ctx    context.Context
	cancel context.CancelFunc
	// ended is closed once err and runner are final.
	ended  chan struct{}
	err    error
	runner *job.Runner
	// stepping guards the runner.
	stepping sync.Mutex

	listener listener
	// taking guards what is lent to a call that has not started, and the outputs of one that has ended.
	taking  sync.Mutex
	started bool
}

func newCall(text string) *Call {
	c := &Call{ended: make(chan struct{})}
	c.arrays.Lent = map[string][]byte{}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	r := &c.asked
	if err := json.Unmarshal([]byte(text), r); err != nil {
		c.refuse(fmt.Errorf("the request is not the JSON that rffbank.h describes: %w", err))
		return c
	}
	c.arrays.Input, c.arrays.Outputs = r.Input, map[string]*memory.Output{}
	for _, path := range r.Outputs {
		c.arrays.Outputs[path] = &memory.Output{}
	}
	return c
}

// Lend has a path stand for some bytes, in a call that has not started.
func (c *Call) Lend(path string, data []byte) {
	c.taking.Lock()
	defer c.taking.Unlock()
	if !c.started {
		c.arrays.Lent[path] = data
	}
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
	c.taking.Lock()
	c.started = true
	c.taking.Unlock()
	r, err := c.asked.request()
	if err == nil {
		err = r.Blame(c.do(r))
	}
	c.err = err
}

func (c *Call) do(r *request.Request) error {
	// The library has no standard streams.
	r.Read.Stdin, r.Write.Stdout = strings.NewReader(""), io.Discard
	r.Read.Arrays, r.Read.Spelling, r.Monitor = &c.arrays, c.asked.spelling(), &c.listener
	switch c.asked.Action {
	case "run":
		result, err := verbs.Do(c.ctx, *r)
		c.listener.result(result)
		return err
	case "describe":
		layout, err := job.Describe(c.ctx, r.Spec)
		c.listener.change(func(r *Reply) { r.Layout = &layout })
		return err
	case "inspect":
		return c.inspect(r.Options)
	case "continue":
		return c.runOn(r.Spec)
	case "open":
		return c.open(r.Spec)
	}
	return errors.New(`the action must be "run", "describe", "inspect", "open" or "continue"`)
}

// inspect replies with the input's channels and rate, by the rules of a table.
func (c *Call) inspect(o job.Options) error {
	in, err := recording.Open(o.Input, o.Read)
	if err != nil {
		return err
	}
	defer in.Close()
	c.listener.change(func(r *Reply) { r.Input = new(in.Info()) })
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
		reply.Error = c.Explain(err)
		return reply
	}
	reply.Bank = c.describeBank()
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
	// Its owner has let it go, and could do nothing about a failure.
	_ = c.useBank((*job.Runner).Close)
}
