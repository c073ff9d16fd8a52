package call

import (
	"context"
	"errors"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/job/verbs"
)

// Opened describes a bank that is ready to step.
type Opened struct {
	Names      []string `json:"names"`
	Samples    int64    `json:"samples"`
	Coverage   float64  `json:"coverage"`
	HasOffsets bool     `json:"has_offsets"`
	// Latency is how many rows late the output is.
	Latency int `json:"latency"`
	bank.Info
}

func (c *Call) open(spec job.Spec) (err error) {
	if c.runner, err = job.Open(c.ctx, spec); err == nil {
		c.listener.change(func(r *Reply) { r.Layout = new(c.runner.Layout()) })
	}
	return err
}

// useBank lends a function the runner that the call has opened.
func (c *Call) useBank(use func(*job.Runner) error) (err error) {
	defer catch(&err)
	if err := c.failure(); err != nil {
		return err
	}
	if c.runner == nil {
		return errors.New(`the call has no bank; its action must be "open"`)
	}
	c.stepping.Lock()
	defer c.stepping.Unlock()
	return use(c.runner)
}

// describeBank returns nil unless the call has opened one.
func (c *Call) describeBank() (opened *Opened) {
	_ = c.useBank(func(r *job.Runner) error {
		opened = &Opened{r.Names(), r.Samples(), r.Coverage(), r.HasOffsets(), r.Latency(), r.Info()}
		return nil
	})
	return opened
}

// Step steps the call's bank until the rows or the time run out, and returns the rows done.
func (c *Call) Step(in, out []float32, patience time.Duration) (rows int, err error) {
	err = c.useBank(func(r *job.Runner) error {
		ctx, stop := context.WithTimeout(context.Background(), patience)
		defer stop()
		rows, err = r.Step(ctx, in, out)
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return rows, nil
	}
	return rows, err
}

// Save writes the checkpoint of the call's bank, to a file or to one of the call's outputs.
func (c *Call) Save(path string) error {
	return c.useBank(func(r *job.Runner) error {
		if !c.arrays.IsOutput(path) {
			return r.SaveFile(path)
		}
		c.taking.Lock()
		defer c.taking.Unlock()
		return c.arrays.WriteWhole(path, r.Save)
	})
}

// runOn passes the call's input through the bank that another call has opened.
func (c *Call) runOn(spec job.Spec) error {
	return c.other.useBank(func(r *job.Runner) error {
		done, err := r.RunOn(c.ctx, spec)
		if err == nil {
			c.listener.result(verbs.ResultOf(spec, done, false, c.listener.replySoFar().Warnings))
			c.listener.change(func(reply *Reply) { reply.Samples, reply.HasOffsets = r.Samples(), r.HasOffsets() })
		}
		return err
	})
}
