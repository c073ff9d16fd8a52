package hum

import (
	"context"

	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

// Stage removes mains hum from every channel of a frame's input.
type Stage struct {
	canceller *Canceller
	pool      *pool.Pool
	channels  int
	// block is the one in hand. priming says that it is a recording's first rows, to start from.
	block   Block
	priming bool
}

// channelsPerJob fill a cache line of each row.
const channelsPerJob = 16

// NewStage takes the mains frequency in cycles a sample.
func NewStage(channels int, frequency float64, threads int) (*Stage, error) {
	if err := room.CheckFilters(Bytes(channels, frequency), channels); err != nil {
		return nil, err
	}
	canceller, err := New(channels, frequency)
	if err != nil {
		return nil, err
	}
	s := &Stage{canceller: canceller, channels: channels}
	s.pool = pool.New(min(threads, s.jobs()), func(_, job int) {
		from, to := job*channelsPerJob, min((job+1)*channelsPerJob, channels)
		if s.priming {
			canceller.Prime(s.block, from, to)
		} else {
			canceller.Step(s.block, from, to)
		}
	})
	return s, nil
}

func (s *Stage) jobs() int { return (s.channels + channelsPerJob - 1) / channelsPerJob }

func (s *Stage) run(in []float32, lengths []int, priming bool) {
	s.block.In, s.block.Lengths, s.priming = in, lengths, priming
	s.pool.Run(s.jobs())
	s.block.In, s.block.Lengths = nil, nil
}

// Calibrate implements stage.Stage.
func (*Stage) Calibrate(*stage.Frame) error { return nil }

// Step implements stage.Stage.
func (s *Stage) Step(f *stage.Frame) error {
	s.block.Out = stage.Resized(s.block.Out, len(f.Input()))
	s.run(f.Input(), f.Lengths, false)
	f.SetInput(s.block.Out)
	return nil
}

// Offline begins each pass by locking on to the hum as it is at the first row.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		if err := s.prime(ctx, earlier); err != nil {
			return err
		}
		return earlier.Then(s.Step)(ctx, rows, visit)
	}
}

func (s *Stage) prime(ctx context.Context, recording stage.Pass) error {
	rows := s.canceller.LeadRows()
	if err := room.CheckFilters(4*float64(s.channels)*float64(rows), s.channels); err != nil {
		return err
	}
	lead, lengths := make([]float32, rows*s.channels), make([]int, s.channels)
	err := recording(ctx, int64(rows), func(f *stage.Frame) error {
		for at, v := range f.Input() {
			if c := at % s.channels; at/s.channels < f.Length(c) {
				lead[lengths[c]*s.channels+c] = v
				lengths[c]++
			}
		}
		return nil
	})
	if err == nil {
		s.run(lead, lengths, true)
	}
	return err
}

// Save writes a record for each channel.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, c := range part.Channels {
		w.Begin(stage.Key{Scope: stage.OfChannel, Index: c})
		w.Floats(s.canceller.Export(nil, c)...)
		w.End()
	}
	return nil
}

// Load implements stage.Stage.
func (s *Stage) Load(r *stage.Record) error {
	if r.Scope != stage.OfChannel {
		r.Fail("is not a channel's hum")
	} else if err := s.canceller.Import(r.AppendFloats(nil), r.Index); err != nil {
		r.Fail("says that " + err.Error())
	}
	return nil
}

// Close implements stage.Stage.
func (s *Stage) Close() error {
	s.pool.Close()
	return nil
}
