package recording

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/recording/internal/digits"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// These bound the rows of a file that are held while a channel is flat.
const mostPeekedValues, leastPeekedWidth = 1 << 19, 8

// Centred is what [Reader.Centre] has found a channel to be.
type Centred struct {
	Offset  float64
	Counter bool
}

// centring is what Centre was told, for the series that a live table has yet to show.
type centring struct {
	rows    int
	earlier func(column int, name string) *Centred
	// series counts those that have their offsets.
	series int
}

// Centre keeps the digits of the channels that lie so far from zero that float32 would round their changes. Each gets an
// Offset, which blocks have taken off and [WriteOptions.Offsets] puts back. A counter as far from zero is made a Trigger.
//
// It looks at up to so many rows, and further in a file while a channel is flat. In a live table it does so for each
// new series, until the row of an older one. earlier is nil, or returns what a block column or a series was found to
// be in an earlier run, which it stays, or nil. Centre must come before any Read.
func (r *Reader) Centre(rows int, earlier func(column int, name string) *Centred) {
	if earlier == nil {
		earlier = func(int, string) *Centred { return nil }
	}
	if r.selected.Live {
		r.centring = &centring{rows: rows, earlier: earlier}
		return
	}
	channels := r.selected.Channels
	known, levels := make([]*Centred, len(channels)), make([]digits.Level, len(channels))
	var open []int
	for column, c := range channels {
		known[column] = earlier(column, c.Name)
		// The offsets of a pipe are known without waiting for it, and a file may still show a counter.
		if r.isWide() && !c.Trigger && c.Classes == nil && (known[column] == nil || !r.Piped()) {
			open = append(open, column)
		}
	}
	if !r.Piped() {
		rows = max(rows, mostPeekedValues/max(len(channels), leastPeekedWidth))
	}
	if len(open) > 0 {
		r.peek(rows, func(b *Block) bool {
			for row := range b.Rows {
				open = slices.DeleteFunc(open, func(column int) bool { return levels[column].Add(b.Value(row, column)) })
			}
			return len(open) > 0
		})
	}
	for column := range channels {
		c := &channels[column]
		offset, counter := levels[column].Conclude()
		if k := known[column]; k != nil {
			offset, counter = k.Offset, counter || k.Counter
		}
		c.Offset, c.Trigger = offset, c.Trigger || counter
	}
	if slices.ContainsFunc(channels, func(c Channel) bool { return c.Offset != 0 }) {
		for _, c := range channels {
			r.offsets = append(r.offsets, c.Offset)
		}
	}
}

// isWide reports whether the source has more digits than float32.
func (r *Reader) isWide() bool { return r.source.Stored.LosslessFloat() != sample.Float32 }

// centreSeries gives an offset to the new series that begins a block, and to any that follow it before a row of an older one.
func (r *Reader) centreSeries(b *format.Block) {
	type newcomer struct {
		*format.Series
		digits.Level
		rows int
	}
	var all []newcomer
	c, open := r.centring, 0
	see := func(b *format.Block) (more bool) {
		for row, series := range b.Series {
			i := series.Index - c.series
			if i == len(all) {
				all, open = append(all, newcomer{Series: series}), open+1
			}
			if i < 0 {
				return false
			}
			n := &all[i]
			if !n.IsEnough() && n.Add(b.Value(row, 0)) {
				open--
			}
			if n.rows++; n.rows >= c.rows || open == 0 {
				return false
			}
		}
		return true
	}
	if see(b) {
		r.peek(math.MaxInt, func(b *Block) bool { return see(&b.held) })
	}
	for _, n := range all {
		n.Offset, _ = n.Conclude()
		if known := c.earlier(n.Index, n.Name); known != nil {
			n.Offset = known.Offset
		}
	}
	c.series += len(all)
}

// takeOffsets is for rows as they were decoded.
func (r *Reader) takeOffsets(b *format.Block) {
	b.Offsets = nil
	for column, offset := range r.offsets {
		for row := 0; offset != 0 && row < b.Rows; row++ {
			b.Data[row*b.Channels+column] = float32(b.Value(row, column) - offset)
		}
	}
	for row, series := range b.Series {
		if series.Offset != 0 {
			b.Data[row] = float32(b.Exact[row] - series.Offset)
		}
	}
	b.Offsets = r.offsets
}

// Offsets returns, by name, those of the series of a live table that has been written so far.
func (w *Writer) Offsets() map[string]float64 {
	offsets := map[string]float64{}
	for _, series := range w.series {
		offsets[series.Name] = series.Offset
	}
	return offsets
}
