package job

import (
	"math"
	"slices"
)

// columns takes some of the columns of blocks.
type columns struct {
	ranges []columnRange
	// count is how many columns there are, of a block that has so many.
	count, width int
	buffer       []float32
}

// A columnRange is neighbouring columns, which are copied together.
type columnRange struct{ from, to int }

func newColumns(indices []int, width int) columns {
	c := columns{count: len(indices), width: width}
	for _, i := range indices {
		if last := len(c.ranges) - 1; last >= 0 && c.ranges[last].to == i {
			c.ranges[last].to++
		} else {
			c.ranges = append(c.ranges, columnRange{i, i + 1})
		}
	}
	return c
}

// of returns the columns of a block, in memory that is good until the next call.
func (c *columns) of(block []float32) []float32 {
	if len(c.ranges) == 1 && c.ranges[0] == (columnRange{0, c.width}) {
		return block
	}
	if last := c.ranges[len(c.ranges)-1]; last.to > c.width {
		// They are absent from the input.
		return slices.Repeat([]float32{float32(math.NaN())}, len(block)/c.width*c.count)
	}
	c.buffer = slices.Grow(c.buffer[:0], len(block))
	for row := range slices.Chunk(block, c.width) {
		for _, r := range c.ranges {
			c.buffer = append(c.buffer, row[r.from:r.to]...)
		}
	}
	return c.buffer
}
