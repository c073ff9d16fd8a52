package recording

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

const (
	// farSteps is the level, in a channel's usual changes, beyond which float32 keeps under 7 bits of each.
	farSteps = 1 << 16
	// largeWhole is where whole numbers are near to passing 2^24, the last that float32 holds each of.
	largeWhole = 1 << 22
	// enoughChanges show a channel's level and its usual change.
	enoughChanges = 32
	// These bound the rows of a file that are held while a channel is flat.
	mostPeekedValues, leastPeekedWidth = 1 << 19, 8
)

// Centre keeps the digits of the channels that lie so far from zero that float32 would round their changes. Each gets an
// Offset, which blocks have taken off and [WriteOptions.Offsets] puts back. A counter as far from zero is made a Trigger.
//
// It looks at up to so many rows, and further in a file while a channel is flat. earlier is nil, or returns what
// a block column was found to be in an earlier run, which it stays. Centre must come before any Read.
func (r *Reader) Centre(rows int, earlier func(column int) (offset float64, counter, known bool)) {
	channels := r.selected.Channels
	wide := r.source.Stored.LosslessFloat() != sample.Float32
	var open []*level
	for column := range channels {
		c, counter, known := &channels[column], false, false
		if earlier != nil {
			c.Offset, counter, known = earlier(column)
		}
		c.Trigger = c.Trigger || counter
		// The offsets of a pipe are known without waiting for it, and a file may still show a counter.
		if wide && !r.selected.Live && !c.Trigger && c.Classes == nil && (!known || !r.Piped()) {
			open = append(open, &level{channel: c, column: column, known: known, last: math.NaN()})
		}
	}
	levels := slices.Clone(open)
	if !r.Piped() {
		rows = max(rows, mostPeekedValues/max(len(channels), leastPeekedWidth))
	}
	if len(open) > 0 {
		r.peek(rows, func(b *Block) bool {
			open = slices.DeleteFunc(open, func(l *level) bool { return l.see(b) })
			return len(open) > 0
		})
	}
	for _, l := range levels {
		l.conclude()
	}
	if slices.ContainsFunc(channels, func(c Channel) bool { return c.Offset != 0 }) {
		for _, c := range channels {
			r.offsets = append(r.offsets, c.Offset)
		}
	}
}

// level follows the first changes of a channel.
type level struct {
	channel *Channel
	column  int
	// known is set if the offset is settled already.
	known bool
	last  float64
	// values has the value after each change, and changes its size.
	values, changes []float64
	// rounded is set once a value is not a float32.
	rounded bool
}

// see reports whether it has seen enough.
func (l *level) see(b *Block) bool {
	for row := 0; row < b.Rows && len(l.values) < enoughChanges; row++ {
		v := b.Value(row, l.column)
		if v-v != 0 {
			continue
		}
		if change := math.Abs(v - l.last); change > 0 {
			l.values, l.changes = append(l.values, v), append(l.changes, change)
		}
		l.last, l.rounded = v, l.rounded || float64(float32(v)) != v
	}
	return len(l.values) == enoughChanges
}

func (l *level) conclude() {
	const leastChanges = 4
	n := len(l.values)
	if n < leastChanges {
		return
	}
	increments := 0
	for i := 1; i < n; i++ {
		if l.values[i] == l.values[i-1]+1 {
			increments++
		}
	}
	slices.Sort(l.values)
	slices.Sort(l.changes)
	middle, size := l.values[n/2], math.Abs(l.values[n/2])
	l.channel.Trigger = size >= largeWhole && middle == math.Trunc(middle) && 8*increments >= 7*(n-1)
	if !l.known && (l.rounded || size >= largeWhole) && size > farSteps*l.changes[n/2] && size < math.MaxFloat32 {
		l.channel.Offset = middle
	}
}

// takeOffsets is for rows as they were decoded.
func (r *Reader) takeOffsets(b *format.Block) {
	b.Offsets = nil
	for column, offset := range r.offsets {
		for row := 0; offset != 0 && row < b.Rows; row++ {
			b.Data[row*b.Channels+column] = float32(b.Value(row, column) - offset)
		}
	}
	b.Offsets = r.offsets
}
