package job

import "slices"

// columns takes some of the columns of blocks.
type columns struct {
	ranges []columnRange
	width  int
	buffer []float32
}

// A columnRange is neighbouring columns, which are copied together.
type columnRange struct{ from, to int }

func newColumns(indices []int, width int) columns {
	c := columns{width: width}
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
	c.buffer = slices.Grow(c.buffer[:0], len(block))
	for row := range slices.Chunk(block, c.width) {
		for _, r := range c.ranges {
			c.buffer = append(c.buffer, row[r.from:r.to]...)
		}
	}
	return c.buffer
}
