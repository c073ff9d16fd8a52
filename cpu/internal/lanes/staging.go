package lanes

import (
	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// A group's samples lie a whole row of the block apart, so each is a cache miss. Copied a tile at a time in
// a tight loop, the misses overlap.

// tap is the channel that each lane of a slot reads.
type tap struct {
	channels []int
	// consecutive channels are copied as one vector.
	consecutive bool
}

func newTaps(filters []backend.Filter, sources int) []tap {
	taps := make([]tap, 1+sources)
	for k := range taps {
		t := tap{make([]int, len(filters)), true}
		for lane, f := range filters {
			if t.channels[lane] = f.Target; k > 0 {
				t.channels[lane] = f.Inputs[k-1]
			}
			t.consecutive = t.consecutive && t.channels[lane] == t.channels[0]+lane
		}
		taps[k] = t
	}
	return taps
}

func (b *Backend) gather(c *layout.Call, g *group, from int) {
	lanes, width := b.set.Lanes, b.spec.Channels
	in, stride := b.block.In[from*width:], len(g.taps)*lanes
	for k, t := range g.taps {
		if t.consecutive {
			copyRows(c.In[k*lanes:], stride, in[t.channels[0]:], width, c.Rows, g.count)
			continue
		}
		for row := range c.Rows {
			to, samples := c.In[row*stride+k*lanes:][:len(t.channels)], in[row*width:]
			for lane, channel := range t.channels {
				to[lane] = samples[channel]
			}
		}
	}
}

func (b *Backend) scatter(block, tile []float32, g *group, from, rows int) {
	width := len(b.spec.Filters)
	copyRows(block[from*width+g.first:], width, tile, b.set.Lanes, rows, g.count)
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
		default:
			copy(to[:n], from)
		}
	}
}
