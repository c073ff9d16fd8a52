package twosided

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
)

// The defaults and limits of Options.
const (
	DefaultLags      = 16
	MaxLags          = 128
	DefaultThreshold = 6
)

// Block is a run of consecutive rows.
type Block struct {
	// In is rows × channels. NaN and ±Inf are missing samples.
	In []float32
	// Lengths is nil, or gives how many of the rows each channel has. Its time stands still in the rest.
	Lengths []int
}

// Source gives use the blocks of a recording from its first row, each time that it is called.
type Source func(use func(Block) error) error

// Result is a block of the source with its cleaned form. Its slices last until the function that got it returns.
type Result struct {
	Block
	// Out is shaped like In. It is NaN past a channel's length, and throughout a channel with no samples.
	Out []float32
	// Scores is shaped like In. It has the size of each replaced impulse in deviations, and 0 elsewhere.
	Scores []float32
}

// Options describes a run. Only Channels is required: every other zero value selects a default.
type Options struct {
	// Channels is the number of values in each row.
	Channels int
	// Lags is how many samples on each side the model reads.
	Lags int
	// Thresholds has each channel's least score of an impulse. +Inf replaces none, and only fills gaps.
	Thresholds []float64
	// Share calls work on ranges of channels, from … to−1, that hold each channel once, and returns when
	// all are done. The calls may run at the same time. Nil makes one call.
	Share func(channels int, work func(from, to int))
}

// ErrChanged means that the second pass did not find the recording that the first one did.
var ErrChanged = errors.New("the recording changed between two passes; clean a copy that nothing is writing to")

// Clean reads the source twice. In the second pass it calls write once for each block, in order.
func Clean(ctx context.Context, source Source, options Options, write func(Result) error) error {
	c, err := newCleaner(options)
	if err != nil {
		return err
	}
	if err := c.pass(ctx, source, c.survey); err != nil {
		return err
	}
	for i := range c.channels {
		c.channels[i].survey.finish()
	}
	err = c.pass(ctx, source, func(block Block) error {
		if err := c.take(block); err != nil {
			return err
		}
		return c.release(write)
	})
	if err != nil {
		return err
	}
	for i := range c.channels {
		if c.channels[i].taken != c.channels[i].survey.length {
			return ErrChanged
		}
	}
	return nil
}

// A cleaner is the state of one call of Clean.
type cleaner struct {
	Options
	channels    []channel
	windows     sync.Pool // of *window, one for each call of work that is running
	waiting     []Block   // copies of the blocks that are read and not yet written
	spare       []Block   // written blocks, whose memory can be used again
	out, scores []float32
}

func newCleaner(o Options) (*cleaner, error) {
	switch {
	case o.Channels < 1:
		return nil, fmt.Errorf("field Channels is %d; it must be at least 1", o.Channels)
	case o.Lags < 0 || o.Lags > MaxLags:
		return nil, fmt.Errorf("field Lags is %d; it must be from 1 to %d", o.Lags, MaxLags)
	case o.Thresholds != nil && len(o.Thresholds) != o.Channels:
		return nil, fmt.Errorf("there are %d thresholds for %d channels", len(o.Thresholds), o.Channels)
	}
	if o.Lags == 0 {
		o.Lags = DefaultLags
	}
	if o.Thresholds == nil {
		o.Thresholds = slices.Repeat([]float64{DefaultThreshold}, o.Channels)
	}
	if o.Share == nil {
		o.Share = func(channels int, work func(from, to int)) { work(0, channels) }
	}
	c := &cleaner{Options: o, channels: make([]channel, o.Channels)}
	c.windows.New = func() any { return &window{lags: o.Lags} }
	return c, nil
}

// pass gives each block of the source to use.
func (c *cleaner) pass(ctx context.Context, source Source, use func(Block) error) error {
	return source(func(block Block) error {
		if err := cmp.Or(ctx.Err(), c.check(block)); err != nil {
			return err
		}
		return use(block)
	})
}

func (c *cleaner) check(block Block) error {
	if len(block.In)%c.Channels != 0 {
		return fmt.Errorf("a block has %d values, which is not whole rows of %d channels", len(block.In), c.Channels)
	}
	if block.Lengths != nil && len(block.Lengths) != c.Channels {
		return fmt.Errorf("there are %d lengths for %d channels", len(block.Lengths), c.Channels)
	}
	rows := len(block.In) / c.Channels
	for i, n := range block.Lengths {
		if n < 0 || n > rows {
			return fmt.Errorf("channel %d has length %d in a block of %d rows", i, n, rows)
		}
	}
	return nil
}

// length returns how many of a block's rows channel i has.
func (c *cleaner) length(block Block, i int) int {
	if block.Lengths == nil {
		return len(block.In) / c.Channels
	}
	return block.Lengths[i]
}

// survey is the first pass over a block.
func (c *cleaner) survey(block Block) error {
	c.Share(c.Channels, func(from, to int) {
		for i := from; i < to; i++ {
			for row := range c.length(block, i) {
				c.channels[i].survey.add(block.In[row*c.Channels+i])
			}
		}
	})
	return nil
}

// take gives a block to the channels, which repair each window that it completes, and keeps a copy.
func (c *cleaner) take(block Block) error {
	for i := range c.channels {
		if c.channels[i].taken+int64(c.length(block, i)) > c.channels[i].survey.length {
			return ErrChanged
		}
	}
	c.Share(c.Channels, func(from, to int) {
		w := c.windows.Get().(*window)
		defer c.windows.Put(w)
		for i := from; i < to; i++ {
			w.threshold = c.Thresholds[i]
			for row := range c.length(block, i) {
				c.channels[i].add(block.In[row*c.Channels+i], w)
			}
		}
	})

	var kept Block
	if last := len(c.spare) - 1; last >= 0 {
		kept = c.spare[last]
		c.spare = c.spare[:last]
	}
	kept.In = append(kept.In[:0], block.In...)
	kept.Lengths = append(kept.Lengths[:0], block.Lengths...)
	if block.Lengths == nil {
		kept.Lengths = nil
	}
	c.waiting = append(c.waiting, kept)
	return nil
}

// release writes the waiting blocks whose samples are all decided.
func (c *cleaner) release(write func(Result) error) error {
	released := 0
	for _, block := range c.waiting {
		if !c.isDecided(block) {
			break
		}
		if err := write(c.result(block)); err != nil {
			return err
		}
		c.spare = append(c.spare, block)
		released++
	}
	c.waiting = slices.Delete(c.waiting, 0, released)
	return nil
}

func (c *cleaner) isDecided(block Block) bool {
	for i := range c.channels {
		if c.channels[i].written+int64(c.length(block, i)) > c.channels[i].decided {
			return false
		}
	}
	return true
}

func (c *cleaner) result(block Block) Result {
	c.out = append(c.out[:0], block.In...)
	c.scores = zeroed(c.scores, len(block.In))
	c.Share(c.Channels, func(from, to int) {
		for i := from; i < to; i++ {
			length := c.length(block, i)
			first := c.channels[i].written
			for _, e := range c.channels[i].nextEdits(length) {
				at := int(e.row-first)*c.Channels + i
				c.out[at] = e.value
				c.scores[at] = e.score
			}
			if c.channels[i].survey.isEmpty() {
				length = 0
			}
			for at := length*c.Channels + i; at < len(c.out); at += c.Channels {
				c.out[at] = float32(math.NaN())
			}
		}
	})
	return Result{Block: block, Out: c.out, Scores: c.scores}
}

// zeroed returns n zeros, in the memory of s if that is large enough.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
