package neighbours

import (
	"context"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

// Stage judges and repairs each channel from the others. An earlier stage has cleaned each alone.
type Stage struct{ repairer *Repairer }

// NewStage takes each channel's least score of an impulse.
func NewStage(thresholds []float64, threads int) (*Stage, error) {
	if err := room.CheckFilters(Bytes(len(thresholds)), len(thresholds)); err != nil {
		return nil, err
	}
	return &Stage{New(thresholds, threads)}, nil
}

// Isolated lists the channels that have no useful neighbour.
func (s *Stage) Isolated() []int { return s.repairer.Isolated() }

// Calibrate implements stage.Stage.
func (s *Stage) Calibrate(first *stage.Frame) error {
	s.repairer.Calibrate(first.In)
	return nil
}

// Step implements stage.Stage.
func (s *Stage) Step(f *stage.Frame) error {
	s.repairer.Step(valuesOf(f, 0, len(f.In)))
	return nil
}

// Close implements stage.Stage.
func (s *Stage) Close() error {
	s.repairer.Close()
	return nil
}

// valuesOf returns some of a frame's values.
func valuesOf(f *stage.Frame, from, to int) Block {
	part := Block{In: f.In[from:to], Out: f.Out[from:to], Frozen: f.Frozen}
	if f.Scores != nil {
		part.Scores = f.Scores[from:to]
	}
	if f.Damage != nil {
		part.Marks = f.Damage[from:to]
	}
	return part
}

// Offline holds rows back to see both sides of them.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		channels := len(s.repairer.channels)
		if err := room.CheckFilters(OfflineBytes(channels), channels); err != nil {
			return err
		}
		d := &delayedFrames{repairer: NewOffline(s.repairer), channels: channels, visit: visit}
		err := earlier(ctx, rows, d.add)
		for err == nil && d.repairer.Held() > 0 {
			err = d.pop()
		}
		return err
	}
}

// delayedFrames gives rows to an offline repairer, and passes on those that it returns in frames of the same sizes.
type delayedFrames struct {
	repairer *Offline
	channels int
	visit    func(*stage.Frame) error
	// sizes has the values in each frame that is yet to be passed on. The first is next, of which so many are filled.
	sizes  []int
	next   stage.Frame
	filled int
}

func (d *delayedFrames) add(f *stage.Frame) error {
	d.sizes = append(d.sizes, len(f.In))
	for at := 0; at < len(f.In); at += d.channels {
		if d.repairer.Ready() {
			if err := d.pop(); err != nil {
				return err
			}
		}
		d.repairer.Push(valuesOf(f, at, at+d.channels))
	}
	return nil
}

// pop takes one row from the repairer, and passes on the frame that it completes.
func (d *delayedFrames) pop() error {
	size, f := d.sizes[0], &d.next
	if d.filled == 0 {
		f.In, f.Out, f.Scores, f.Damage = stage.Resized(f.In, size), stage.Resized(f.Out, size), stage.Resized(f.Scores, size), stage.Resized(f.Damage, size)
		f.Begin(d.channels)
	}
	d.repairer.Pop(valuesOf(f, d.filled, d.filled+d.channels))
	d.filled += d.channels
	if d.filled < size {
		return nil
	}
	d.sizes, d.filled = d.sizes[1:], 0
	return d.visit(f)
}
