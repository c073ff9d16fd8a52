// Package stage says what a stage is. A job is a list of stages, and a bank takes each frame of rows through them
// in order. Each folder below holds one stage, or a part that stages share.
package stage

import (
	"context"
	"math"
)

// Stage is one step of a job. Calls come one at a time. After an error, only Close may be called.
type Stage interface {
	// Calibrate sees the first rows before any is stepped. They come again as ordinary frames.
	// The frame has no output. A bank need not be calibrated.
	Calibrate(first *Frame) error
	// Step does the stage's part of a frame. What it writes must not depend on where frames begin and end.
	// Once warm, it allocates nothing.
	Step(f *Frame) error
	// Save writes the state of some channels and filters, field by field.
	Save(w *Writer, part Part) error
	// Load reads one of the records that Save wrote, and notes any fault in it with Record.Fail.
	Load(r *Record) error
	// Close frees the stage's threads and device memory.
	Close() error
}

// Waiter is a stage that does better if it sees the rows that follow a frame. Whoever feeds it holds a frame back
// until so many more have come, or the input has ended, and gives them as Frame.Next.
type Waiter interface {
	Lookahead() int
}

// Settler is a stage that gathers what Load and Renew give it. Settle makes that take effect.
type Settler interface {
	Settle() error
}

// Renewer is a stage that a fleet can run, whose filter i reads only channel i.
type Renewer interface {
	// Renew makes a channel and its filter as in a new stage, calibrated on the window unless that is empty.
	Renew(channel int, window []float32)
}

// Placed is a stage whose work can run on a backend. Any other runs on the host.
type Placed interface {
	Info() Info
}

// Info says what a stage runs on. It is zero if the stage has given a backend nothing to do.
type Info struct {
	// Backend is "cpu", "gpu" or "reference". Detail is for people, and Reason says why it is not the GPU.
	Backend, Detail, Reason string
	// Suspect says that the reason is a GPU that gave wrong results.
	Suspect bool
}

// Pass goes over a recording from its first row, for at most so many rows. It gives visit each frame as the stages so
// far leave it. A frame is never empty, and lasts until visit returns.
type Pass func(ctx context.Context, rows int64, visit func(*Frame) error) error

// Offliner is a stage that does better with the whole of a recording.
type Offliner interface {
	// Offline returns the pass that ends with this stage. It may run the earlier one any number of times.
	Offline(earlier Pass) Pass
}

// AllRows asks a pass for the whole recording.
const AllRows = math.MaxInt64

// Through returns the pass that ends with a stage, which steps each frame unless it is an Offliner.
func Through(s Stage, earlier Pass) Pass {
	if offline, ok := s.(Offliner); ok {
		return offline.Offline(earlier)
	}
	return earlier.Then(s.Step)
}

// Then returns a pass that also does a step on each frame.
func (p Pass) Then(step func(*Frame) error) Pass {
	return func(ctx context.Context, rows int64, visit func(*Frame) error) error {
		return p(ctx, rows, func(f *Frame) error {
			if err := step(f); err != nil {
				return err
			}
			return visit(f)
		})
	}
}
