package bank

import (
	"context"
	"slices"

	"github.com/rffbank/rffbank/internal/stage/neighbours"
)

// repairOffline passes what cleanOffline gives through the repairer, which holds rows back to see both sides of them.
func (b *Bank) repairOffline(ctx context.Context, source Source, write func(Block) error) error {
	if err := checkMemory(neighbours.OfflineBytes(b.config.Channels), len(b.wires)); err != nil {
		return err
	}
	d := &delayedBlocks{repairer: neighbours.NewOffline(b.array), channels: b.config.Channels, write: write}
	err := b.cleanOffline(ctx, source, func(block Block) error {
		rows := len(block.In) / d.channels
		if err := b.checkArrayBlock(block, rows); err != nil {
			return err
		}
		b.samples += int64(rows)
		return d.add(block)
	})
	for err == nil && d.repairer.Held() > 0 {
		err = d.pop()
	}
	return err
}

// delayedBlocks gives rows to an offline repairer, and writes those that it returns in blocks of the same sizes.
type delayedBlocks struct {
	repairer *neighbours.Offline
	channels int
	write    func(Block) error
	// sizes has the values in each block that is yet to be written. The first is next, of which so many are filled.
	sizes  []int
	next   Block
	filled int
}

func (d *delayedBlocks) add(block Block) error {
	if len(block.In) > 0 {
		d.sizes = append(d.sizes, len(block.In))
	}
	for at := 0; at < len(block.In); at += d.channels {
		if d.repairer.Ready() {
			if err := d.pop(); err != nil {
				return err
			}
		}
		d.repairer.Push(block.forArray(at, at+d.channels))
	}
	return nil
}

// pop takes one row from the repairer, and writes the block that it completes.
func (d *delayedBlocks) pop() error {
	size := d.sizes[0]
	if d.filled == 0 {
		resized := func(v []float32) []float32 { return slices.Grow(v[:0], size)[:size] }
		d.next = Block{
			In: resized(d.next.In), Out: resized(d.next.Out), Scores: resized(d.next.Scores),
			Damage: slices.Grow(d.next.Damage[:0], size)[:size],
		}
	}
	d.repairer.Pop(d.next.forArray(d.filled, d.filled+d.channels))
	d.filled += d.channels
	if d.filled < size {
		return nil
	}
	d.sizes, d.filled = d.sizes[1:], 0
	return d.write(d.next)
}
