package bank

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Source is a recording that can be read more than once.
type Source interface {
	// Rewind goes to the first row. It is called before each pass, the first included.
	Rewind() error
	// Read returns the In and Lengths of the next block, or io.EOF. They need only last until the next call.
	Read() (Block, error)
}

// Offline runs the job on a whole recording, in several passes, so that its first rows are as good as its last.
// It gives write each block in order, with In, Out and Scores, which last until write returns. Memory does not grow
// with the recording's length. Neither the source nor write may call the bank.
//
// Clean judges and fills each sample from both sides of it. Of the settings it uses only Threshold, and it leaves
// the bank as it was. Cancel, and Predict from other channels, first learn from the whole recording. They leave the
// bank trained, and Samples counts each row once. Call Calibrate first, as for Step. A filter with Feedback is left on
// the candidate that runs free best over the recording, where that is clearly better than the best predictor.
//
// An Array then repairs each stretch of damage from both sides, and gives Damage too. It keeps the neighbours that it has learned.
func (b *Bank) Offline(ctx context.Context, source Source, write func(Block) error) error {
	return b.use(func() error {
		switch {
		case b.config.Array:
			return b.repairOffline(ctx, source, write)
		case b.config.Job == Clean:
			return b.cleanOffline(ctx, source, write)
		case b.config.Job == Classify:
			return errors.New("the classify job cannot run offline, since it would have seen the labels that it predicts")
		case b.config.Job == Predict && slices.ContainsFunc(b.recipes, func(r recipe) bool { return !r.pattern.readsOthers() }):
			return errors.New("a prediction from a channel's own past cannot run offline, since it would have seen what it predicts")
		}
		before := b.samples
		r := &rerun{Bank: b, source: source}
		err := r.run(ctx, write)
		b.samples = before + r.written
		if err != nil {
			return err
		}
		return b.chooseBySimulation(ctx, source)
	})
}

// rerun is an offline run that steps the bank through a recording more than once.
type rerun struct {
	*Bank
	source      Source
	out, scores []float32
	written     int64
}

const (
	// leadRows are stepped again before the last pass. A candidate with a short memory then describes the start of
	// the recording, and not its end.
	leadRows = 4096
	// leastUse is the mean share in the first pass below which a candidate is left out of the last.
	leastUse = 0.05
)

func (r *rerun) run(ctx context.Context, write func(Block) error) (err error) {
	if len(r.spec.Filters) > 0 {
		if err := r.pass(ctx, math.MaxInt64, nil); err != nil {
			return err
		}
		// From here on the candidates have seen the rows that they are judged on, which flatters the larger ones.
		if err := r.bar(leastUse); err != nil {
			return err
		}
		defer func() {
			if r.err == nil {
				err = errors.Join(err, r.bar(math.Inf(-1)))
			}
		}()
		if err := r.pass(ctx, leadRows, nil); err != nil {
			return err
		}
	}
	return r.pass(ctx, math.MaxInt64, write)
}

// bar shuts out the candidates that have been used less than the given share, and admits the others.
func (r *rerun) bar(least float64) error {
	if !slices.ContainsFunc(r.recipes, func(r recipe) bool { return r.chooses() }) {
		return nil
	}
	return r.changeOutputs(func(states []backend.State) {
		for k := range states {
			s := &states[k].Arbiter.Standing
			s.Barred = 0
			if s.Use < least {
				s.Barred = 1
			}
		}
	})
}

// pass steps the recording's first rows, and writes their output unless write is nil.
func (r *rerun) pass(ctx context.Context, rows int64, write func(Block) error) error {
	if err := r.primeHum(); err != nil {
		return err
	}
	first := true
	return r.eachBlock(r.source, rows, func(block Block) error {
		if first {
			first = false
			if err := r.fillLines(ctx, block); err != nil {
				return err
			}
		}
		block = r.withResults(block)
		if err := r.stepBlock(ctx, block); err != nil || write == nil {
			return err
		}
		r.written += int64(len(block.In) / r.config.Channels)
		return write(block)
	})
}

func (r *rerun) withResults(block Block) Block {
	n := len(block.In) / r.config.Channels * len(r.wires)
	r.out, r.scores = slices.Grow(r.out[:0], n)[:n], slices.Grow(r.scores[:0], n)[:n]
	block.Out, block.Scores = r.out, r.scores
	return block
}

// fillLines takes the inputs to have stood at their first values, where the delay lines hold the end of the last pass.
func (r *rerun) fillLines(ctx context.Context, first Block) error {
	// The arbiters' levels need this many rows to follow.
	rows := 128
	for _, shape := range r.spec.Shapes {
		rows = max(rows, slices.Max(shape.Depths()))
	}
	hum := r.hum
	r.hum = nil
	defer func() { r.hum = hum }()
	block := r.withResults(Block{In: first.In[:r.config.Channels], Frozen: true})
	for range rows {
		if err := r.stepBlock(ctx, block); err != nil {
			return err
		}
	}
	r.targets = newDelayLine(r.config.Channels, r.config.Delay)
	if !slices.ContainsFunc(r.recipes, func(r recipe) bool { return r.arbiter == arbiter.Subtracting }) {
		return nil
	}
	return r.changeOutputs(func(states []backend.State) { states[0].Arbiter.Choice.Settle() })
}

// primeHum locks on to the hum as it is at the first row.
func (r *rerun) primeHum() error {
	if r.hum == nil {
		return nil
	}
	channels, rows := r.config.Channels, r.hum.LeadRows()
	if err := checkMemory(4*float64(channels)*float64(rows), len(r.wires)); err != nil {
		return err
	}
	lead, lengths := make([]float32, rows*channels), make([]int, channels)
	err := r.eachBlock(r.source, int64(rows), func(block Block) error {
		for at, v := range block.In {
			if c := at % channels; block.Lengths == nil || at/channels < block.Lengths[c] {
				lead[lengths[c]*channels+c] = v
				lengths[c]++
			}
		}
		return nil
	})
	if err == nil {
		r.hum.run(lead, lengths, true)
	}
	return err
}

// eachBlock gives use the blocks of a source, cut off after the given number of rows. None is empty.
func (b *Bank) eachBlock(source Source, rows int64, use func(Block) error) error {
	if err := source.Rewind(); err != nil {
		return err
	}
	for rows > 0 {
		block, err := b.read(source)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		n := int(min(int64(len(block.In)/b.config.Channels), rows))
		block.In, block.Lengths = block.In[:n*b.config.Channels], slices.Clone(block.Lengths)
		for c, length := range block.Lengths {
			block.Lengths[c] = min(length, n)
		}
		rows -= int64(n)
		if n > 0 {
			if err := use(block); err != nil {
				return err
			}
		}
	}
	return nil
}

// read returns the next block of a source, if it has the bank's shape.
func (b *Bank) read(source Source) (Block, error) {
	block, err := source.Read()
	channels := b.config.Channels
	switch {
	case err != nil:
		return Block{}, err
	case len(block.In)%channels != 0:
		return Block{}, fmt.Errorf("the source gave %d values, which is not whole rows of %d channels", len(block.In), channels)
	case block.Lengths != nil:
		err = b.checkLengths(block.Lengths, len(block.In)/channels)
	}
	return Block{In: block.In, Lengths: block.Lengths}, err
}
