package twosided

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

// ErrChanged means that the second pass did not find the recording that the first one did.
var ErrChanged = errors.New("the recording changed between two passes; clean a copy that nothing is writing to")

// Offline returns the pass that cleans the channels of another, and gives each filter the result for its target.
// thresholds has each channel's least score of an impulse, which is +Inf if only its gaps are to be filled.
// It runs the earlier pass twice, and keeps nothing from one recording to the next.
func Offline(earlier stage.Pass, thresholds []float64, targets []int, threads int) stage.Pass {
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		c := newCleaner(thresholds, targets, threads)
		defer c.workers.Close()
		if err := earlier(ctx, rows, c.survey); err != nil {
			return err
		}
		for i := range c.channels {
			c.channels[i].survey.endPart()
		}
		err := earlier(ctx, rows, func(f *stage.Frame) error {
			if err := c.take(f); err != nil {
				return err
			}
			return c.release(visit)
		})
		if err == nil && slices.ContainsFunc(c.channels, func(ch channel) bool { return ch.taken != ch.survey.length }) {
			return ErrChanged
		}
		return err
	}
}

// A cleaner is the state of one pass that Offline returned.
type cleaner struct {
	channels   []channel
	thresholds []float64
	targets    []int

	// The workers do work on each channel. They take the channels in batches, each of which has a window.
	workers *pool.Pool
	work    func(channel int, w *window)
	windows []window

	waiting []*stage.Frame // copies of the frames that are read and not yet written
	written stage.Frame
}

func newCleaner(thresholds []float64, targets []int, threads int) *cleaner {
	const batchesPerThread = 4
	channels := len(thresholds)
	batches := min(batchesPerThread*threads, channels)
	c := &cleaner{channels: make([]channel, channels), thresholds: thresholds, targets: targets, windows: make([]window, batches)}
	c.workers = pool.New(threads, func(_, batch int) {
		for i := batch * channels / batches; i < (batch+1)*channels/batches; i++ {
			c.work(i, &c.windows[batch])
		}
	})
	return c
}

func (c *cleaner) eachChannel(work func(channel int, w *window)) {
	c.work = work
	c.workers.Run(len(c.windows))
}

// survey is the first pass over a frame.
func (c *cleaner) survey(f *stage.Frame) error {
	c.eachChannel(func(i int, _ *window) {
		s := &c.channels[i].survey
		if f.AfterBreak {
			s.endPart()
		}
		for row := range f.Length(i) {
			s.add(f.In[row*len(c.channels)+i])
		}
	})
	return nil
}

// take gives a frame to the channels, which repair each window that it completes, and keeps a copy.
func (c *cleaner) take(f *stage.Frame) error {
	for i := range c.channels {
		if c.channels[i].taken+int64(f.Length(i)) > c.channels[i].survey.length {
			return ErrChanged
		}
	}
	c.eachChannel(func(i int, w *window) {
		w.threshold = c.thresholds[i]
		for row := range f.Length(i) {
			c.channels[i].add(f.In[row*len(c.channels)+i], w)
		}
	})
	kept := f.Clone()
	kept.Begin(len(c.channels))
	c.waiting = append(c.waiting, kept)
	return nil
}

// release writes the waiting frames whose samples are all decided.
func (c *cleaner) release(visit func(*stage.Frame) error) error {
	for ; len(c.waiting) > 0 && c.isDecided(c.waiting[0]); c.waiting = slices.Delete(c.waiting, 0, 1) {
		if err := visit(c.result(c.waiting[0])); err != nil {
			return err
		}
	}
	return nil
}

func (c *cleaner) isDecided(f *stage.Frame) bool {
	for i := range c.channels {
		if c.channels[i].written+int64(f.Length(i)) > c.channels[i].decided {
			return false
		}
	}
	return true
}

// result returns a frame with each filter's output and scores, which lasts until the next call.
func (c *cleaner) result(f *stage.Frame) *stage.Frame {
	w, width := &c.written, len(c.targets)
	w.In, w.Lengths, w.AfterBreak = f.In, f.Lengths, f.AfterBreak
	w.Begin(len(c.channels))
	w.Out, w.Scores = room.Resized(w.Out, f.Rows()*width), room.Resized(w.Scores, f.Rows()*width)
	stage.CopyColumns(w.Out, f.In, len(c.channels), c.targets)
	clear(w.Scores)
	for i := range c.channels {
		c.channels[i].advance(f.Length(i))
	}
	for filter, i := range c.targets {
		first := c.channels[i].written - int64(f.Length(i))
		for _, e := range c.channels[i].due {
			at := int(e.row-first)*width + filter
			w.Out[at], w.Scores[at] = e.value, e.score
		}
		for row := f.Length(i); row < f.Rows(); row++ {
			w.Out[row*width+filter] = float32(math.NaN())
		}
	}
	return w
}
