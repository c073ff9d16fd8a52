package job

import "slices"

// columns takes some of the columns of blocks.
type columns struct {
	indices []int
	width   int
	all     bool
	buffer  []float32
}

func newColumns(indices []int, width int) columns {
	return columns{indices: indices, width: width, all: len(indices) == width && slices.IsSorted(indices)}
}

// of returns the columns of a block, in memory that is good until the next call.
func (c *columns) of(block []float32) []float32 {
	if c.all {
		return block
	}
	c.buffer = c.buffer[:0]
	for row := range slices.Chunk(block, c.width) {
		for _, i := range c.indices {
			c.buffer = append(c.buffer, row[i])
		}
	}
	return c.buffer
}
