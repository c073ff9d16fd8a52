package bank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
)

// Source is a recording that can be read more than once.
type Source interface {
	// Rewind goes to the first row. It is called before each pass, the first included.
	Rewind() error
	// Read returns the In, Lengths and AfterBreak of the next block, or io.EOF. They need only last until the next call.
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
		case b.centring.needed:
			return errors.New("the bank's channels have offsets; take them off the source, and call TakeCentred")
		case b.config.Job == Classify:
			return errors.New("the classify job cannot run offline, since it would have seen the labels that it predicts")
		case b.config.Job == Predict && slices.ContainsFunc(b.designs, func(d design) bool { return !d.pattern.readsOthers() }):
			return errors.New("a prediction from a channel's own past cannot run offline, since it would have seen what it predicts")
		}
		pass := b.passOver(source)
		for _, s := range b.offlineStages() {
			pass = stage.Through(s.Stage, pass)
		}
		learns := b.config.Job != Clean || b.config.Array
		return pass(ctx, stage.AllRows, func(f *stage.Frame) error {
			if learns {
				b.count(f.Rows())
			}
			return write(Block(*f))
		})
	})
}

// OfflineInfo is Info for a call of Offline.
func (b *Bank) OfflineInfo() Info { return b.offlineInfo }

// passOver returns the pass that comes before the first stage. Its frames have room for the output and scores.
func (b *Bank) passOver(source Source) stage.Pass {
	channels := b.config.Channels
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		if err := source.Rewind(); err != nil {
			return err
		}
		var out, scores []float32
		for rows > 0 {
			block, err := b.read(source)
			if err = cmp.Or(ctx.Err(), err); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			n := int(min(int64(len(block.In)/channels), rows))
			if n == 0 {
				continue
			}
			rows -= int64(n)
			out, scores = room.Resized(out, n*len(b.wirings)), room.Resized(scores, n*len(b.wirings))
			f := &stage.Frame{In: block.In[:n*channels], Out: out, Scores: scores, Lengths: slices.Clone(block.Lengths), AfterBreak: block.AfterBreak}
			for c, length := range f.Lengths {
				f.Lengths[c] = min(length, n)
			}
			f.Begin(channels)
			if err := visit(f); err != nil {
				return err
			}
		}
		return nil
	}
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
	return Block{In: block.In, Lengths: block.Lengths, AfterBreak: block.AfterBreak}, err
}
