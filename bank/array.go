package bank

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/stage/neighbours"
)

// Damage says what a bank with [Config.Array] found wrong with a sample. It is one of the kinds below, plus Unrepaired
// if no estimate could stand for the sample. Its method Kind leaves that out, and String names the kind.
type Damage = neighbours.Mark

// The kinds of damage. docs/array.md says how each is found.
const (
	Undamaged  Damage = neighbours.Good
	Gap        Damage = neighbours.Gap
	Impulse    Damage = neighbours.Impulse
	Pop        Damage = neighbours.Pop
	Noise      Damage = neighbours.Noise
	Flat       Damage = neighbours.Flat
	Clipped    Damage = neighbours.Clipped
	Unrepaired Damage = neighbours.Unrepaired
)

// Isolated returns the channels of an Array that have no useful neighbour at present, and so are cleaned alone.
func (b *Bank) Isolated() (channels []int, err error) {
	err = b.use(func() error {
		if b.array != nil {
			channels = b.array.Isolated()
		}
		return nil
	})
	return channels, err
}

// checkArray refuses an Array whose output would not be its channels.
func (c *Config) checkArray() error {
	if !c.Array {
		return nil
	}
	if c.Job != Clean {
		return &SettingError{Field: "Array", problem: fmt.Sprintf("the %s job takes no $Array; only %s does", c.Job, Clean)}
	}
	inOrder := c.Filters == nil || len(c.Filters) == c.Channels
	for i, f := range c.Filters {
		inOrder = inOrder && f.Target == i
	}
	if !inOrder {
		return errors.New("an Array has one filter for each channel, in order; leave Filters nil, or list them so")
	}
	return nil
}

// startArray puts the repairer behind the filters, if the bank is an Array.
func (b *Bank) startArray() error {
	if !b.config.Array {
		return nil
	}
	if err := checkMemory(neighbours.Bytes(b.config.Channels), len(b.wires)); err != nil {
		return err
	}
	thresholds := make([]float64, len(b.wires))
	for i, w := range b.wires {
		thresholds[i] = b.recipes[w.Recipe].threshold()
	}
	b.array = neighbours.New(thresholds, b.config.threads())
	return nil
}

// checkArrayBlock checks what a block must be for an Array, or cannot be without one.
func (b *Bank) checkArrayBlock(block Block, rows int) error {
	switch {
	case block.Damage != nil && b.array == nil:
		return errors.New("only a bank with Array set gives Damage; leave it nil")
	case block.Damage != nil && len(block.Damage) != len(block.In):
		return fmt.Errorf("the damage has %d values; like the output, it needs %d", len(block.Damage), len(block.In))
	case b.array != nil && slices.ContainsFunc(block.Lengths, func(n int) bool { return n != rows }):
		return errors.New("the channels of an Array must keep in step, and these Lengths stop some early")
	}
	return nil
}

// repairArray passes the rows from … to−1 of a block, which the filters have cleaned, through the repairer.
func (b *Bank) repairArray(block Block, from, to int) {
	if b.array != nil {
		b.array.Step(block.forArray(from*b.config.Channels, to*b.config.Channels))
	}
}

// forArray returns some of a block's values.
func (b Block) forArray(from, to int) neighbours.Block {
	part := neighbours.Block{In: b.In[from:to], Out: b.Out[from:to], Frozen: b.Frozen}
	if b.Scores != nil {
		part.Scores = b.Scores[from:to]
	}
	if b.Damage != nil {
		part.Marks = b.Damage[from:to]
	}
	return part
}
