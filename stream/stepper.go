package stream

import (
	"context"
	"sync"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job"
)

// A Stepper is a job whose rows its caller hands over as they come. It gives the bits that [Run] gives on a pipe, passes
// triggers through as Run does, and shares its checkpoints. It scores nothing. Its methods may be called from any goroutine.
type Stepper struct {
	// Layout says which of the input's channels a row holds, and Names are those of the output.
	Layout Layout
	Names  []string

	mutex  sync.Mutex
	runner *job.Runner
}

// NewStepper readies a bank for rows like those of Options.Input. A new bank is calibrated on the first of those, and has
// stepped none. Options.State is only read, and Options.Output is not used. Close the stepper when done.
func NewStepper(ctx context.Context, t Task, o Options) (*Stepper, error) {
	r, err := job.Open(ctx, job.Spec{Task: t, Options: o})
	if err != nil {
		return nil, err
	}
	return &Stepper{Layout: r.Layout(), Names: r.Names(), runner: r}, nil
}

// Step filters in, which is rows × Layout.Channels, into out, which is rows × Names. It returns how many rows it did:
// all, unless ctx ends first. It can then go on from there.
func (s *Stepper) Step(ctx context.Context, in, out []float32) (rows int, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.runner.Step(ctx, in, out)
}

// Samples returns how many rows the bank has stepped, those before a checkpoint included.
func (s *Stepper) Samples() int64 { return s.runner.Samples() }

// Info returns what the bank runs on, and why.
func (s *Stepper) Info() bank.Info { return s.runner.Info() }

// SaveFile writes a checkpoint, whole or not at all.
func (s *Stepper) SaveFile(path string) error { return s.runner.SaveFile(path) }

// Close frees the bank's threads and device memory.
func (s *Stepper) Close() error { return s.runner.Close() }
