package job

import (
	"context"
	"errors"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/text/message"
)

// Open readies a runner for rows that its caller will push, which are like those of the spec's input. A new bank is
// calibrated on the first of those, and has stepped none. No frame waits. Open only reads the spec's State, and
// writes no file. Close the runner when done.
func Open(ctx context.Context, s Spec) (*Runner, error) {
	if s.Job == Classify || s.Offline {
		return nil, message.Errorf("classify and --offline read the whole input first, and so cannot be stepped")
	}
	if s.Ahead != 0 || s.wantsMeasures() || s.SaveEvery != 0 {
		return nil, message.Errorf("rows that are stepped as they come go to no file, so they take no --ahead, --lower, --upper, --deviations, --z-scores or --save-every")
	}
	s.Read.Live, s.Output, s.Events, s.Report = false, "", "", ""
	in, err := s.openToStep(ctx)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	r, err := newRunner(&s, in)
	if err != nil {
		return nil, err
	}
	if err := r.calibrateOn(ctx, in); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.warn(in.Warnings()...)
	// Step is given samples as their source has them.
	r.channels().TakeCentred(false)
	return r, nil
}

// Step is Push for a caller that has its own memory and wants only the output. It returns how many rows it did:
// all, unless ctx ends first.
func (r *Runner) Step(ctx context.Context, in, out []float32) (rows int, err error) {
	if out == nil {
		// A frame with no Out would be lent one.
		out = []float32{}
	}
	before := r.rows
	err = r.Push(ctx, &stage.Frame{In: in, Out: out}, func(*stage.Frame) error { return nil })
	return int(r.rows - before), err
}

// HasOffsets reports whether some channel lies so far from zero that Step's float32 would round its changes.
func (r *Runner) HasOffsets() bool {
	return slices.ContainsFunc(r.channels().config.Origins, func(o bank.Origin) bool { return o.Offset != 0 })
}

// Coverage is that of the bank's band, or 0.
func (r *Runner) Coverage() float64 { return r.channels().config.Coverage }

// Layout says which of the input's channels a row holds.
func (r *Runner) Layout() Layout { return r.input.layout(r.spec) }

// Names are those of the output's columns.
func (r *Runner) Names() []string { return r.channels().names }

// Samples returns how many rows the bank has stepped, those before a checkpoint included.
func (r *Runner) Samples() int64 { return r.channels().Samples() }

// Info returns what the job runs on, and why.
func (r *Runner) Info() bank.Info { return r.channels().info }
