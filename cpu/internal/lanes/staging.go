package lanes

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// A group's samples lie a whole row of the block apart, so each is a cache miss. Copied a tile at a time in
// a tight loop, the misses overlap.

// columns are those of a block that the lanes of a group read or write.
type columns struct {
	first, count int
	// list is nil if they are consecutive. They are then copied as one vector.
	list []int
}

func newColumns(list []int) columns {
	c := columns{first: list[0], count: len(list)}
	if !slices.Equal(list, backend.Consecutive(c.first, c.first+c.count)) {
		c.list = list
	}
	return c
}

// at returns the column of a lane.
func (c *columns) at(k int) int {
	if c.list == nil {
		return c.first + k
	}
	return c.list[k]
}

// column returns a column of the tile.
func (w *worker) column(i int) []float32 { return w.call.Tile[i*layout.TileStride*w.lanes:] }

// gather fills the tile with some rows of each source. A lane that is idle or running ahead gets no target.
func (w *worker) gather(g *group, b *backend.Block, from, rows int) {
	lanes, in, targets := w.lanes, b.In[from*w.spec.Channels:], w.column(layout.Samples)
	g.targets.gather(targets, lanes, in, w.spec.Channels, rows)
	for k := range g.inputs {
		g.inputs[k].gather(w.column(layout.Samples+1+k), lanes, in, w.spec.Channels, rows)
	}
	for k := range lanes {
		if k < len(g.filters) && w.lengths[k] > from && b.Mode != backend.Ahead {
			continue
		}
		for row := range rows {
			targets[row*lanes+k] = float32(math.NaN())
		}
	}
}

// gather copies some rows of the columns from a block of the given width to slots of so many lanes.
func (c *columns) gather(slots []float32, lanes int, block []float32, width, rows int) {
	if c.list == nil {
		copyRows(slots, lanes, block[c.first:], width, rows, c.count)
		return
	}
	for row := range rows {
		to, samples := slots[row*lanes:][:len(c.list)], block[row*width:]
		for k, column := range c.list {
			to[k] = samples[column]
		}
	}
}

// scatter is the reverse of gather.
func (c *columns) scatter(block []float32, width int, slots []float32, lanes, rows int) {
	if c.list == nil {
		copyRows(block[c.first:], width, slots, lanes, rows, c.count)
		return
	}
	for row := range rows {
		to, results := block[row*width:], slots[row*lanes:][:len(c.list)]
		for k, column := range c.list {
			to[column] = results[k]
		}
	}
}

// scatter writes the tile's results to the block.
func (w *worker) scatter(g *group, b *backend.Block, from, rows int) {
	lanes, width := w.lanes, len(w.spec.Filters)
	for i, block := range [...][]float32{layout.Out: b.Out, layout.Scores: b.Scores, layout.Deviations: b.Deviations} {
		if block != nil {
			g.outputs.scatter(block[from*width:], width, w.column(i), lanes, rows)
		}
	}
}

// copyRows copies n values from each row. Arrays are copied inline, where copy would be a call a row.
func copyRows(to []float32, toStride int, from []float32, fromStride, rows, n int) {
	for row := range rows {
		to, from := to[row*toStride:], from[row*fromStride:]
		switch n {
		case 16:
			v := [16]float32(from)
			*(*[16]float32)(to) = v
		case 8:
			v := [8]float32(from)
			*(*[8]float32)(to) = v
		case 4:
			v := [4]float32(from)
			*(*[4]float32)(to) = v
		case 1:
			to[0] = from[0]
		default:
			copy(to[:n], from)
		}
	}
}

// pasts returns the two parts of a past, each as it is in the group and in the kernel's copy.
func (w *worker) pasts(g *group) (kept, copied [2][]float32) {
	c := &w.call
	part := func(slots []float32, first, n int) []float32 { return slots[first*w.lanes:][:n*w.lanes] }
	kept = [...][]float32{part(g.slots, layout.Past, c.Scalars), part(g.slots, layout.Past+c.Scalars, c.History)}
	copied = [...][]float32{part(c.Scratch, c.Past, c.Scalars), part(c.Scratch, c.Newest, c.History)}
	return kept, copied
}

func (w *worker) loadPast(g *group) {
	w.call.Newest = w.call.ScratchSlots - w.call.History
	kept, copied := w.pasts(g)
	for i := range kept {
		copy(copied[i], kept[i])
	}
}

// makeRoom moves the history to the end of the scratch, unless it can move back some rows from where it is.
func (w *worker) makeRoom(rows int) {
	c, lanes := &w.call, w.lanes
	if c.Newest-rows < c.Past+c.Scalars {
		last := c.ScratchSlots - c.History
		copy(c.Scratch[last*lanes:], c.Scratch[c.Newest*lanes:])
		c.Newest = last
	}
}

// storePast copies back the past of each lane that has the given row.
func (w *worker) storePast(g *group, row int) {
	lengths := w.lengths[:len(g.filters)]
	whole := slices.Min(lengths) > row
	kept, copied := w.pasts(g)
	for i := range kept {
		if whole {
			copy(kept[i], copied[i])
			continue
		}
		for k, length := range lengths {
			for at := k; length > row && at < len(kept[i]); at += w.lanes {
				kept[i][at] = copied[i][at]
			}
		}
	}
}
