// Package history keeps the last rows of some channels, so that a stage can go over them again.
package history

import (
	"math"

	"github.com/rffbank/rffbank/internal/codec/records"
)

// History is a ring of rows, in which each channel has its own newest.
type History struct {
	depth int
	ring  []float32
	// next has the row of the ring that each channel fills next, and held how many samples it has there.
	next, held []int
}

// New returns a history of so many rows, which holds nothing yet.
func New(channels, depth int) *History {
	return &History{depth: depth, ring: make([]float32, channels*depth), next: make([]int, channels), held: make([]int, channels)}
}

// Held counts a channel's samples, missing ones included.
func (h *History) Held(channel int) int { return h.held[channel] }

// Push adds rows that have every channel.
func (h *History) Push(rows []float32) { h.PushSome(rows, 0, len(h.next)) }

// PushSome is Push for the channels first … end−1. Calls for different channels may run at the same time.
func (h *History) PushSome(rows []float32, first, end int) {
	width := len(h.next)
	// Channels that stand at the same row of the ring, as all do unless some have been idle, are copied together.
	for from, to := first, first; from < end; from = to {
		for to < end && h.next[to] == h.next[from] {
			to++
		}
		at := h.next[from]
		for row := rows; len(row) > 0; row = row[width:] {
			copy(h.ring[at*width+from:], row[from:to])
			at = h.after(at)
		}
		for c, count := from, len(rows)/width; c < to; c++ {
			h.next[c], h.held[c] = at, min(h.held[c]+count, h.depth)
		}
	}
}

// Add adds one sample to a channel.
func (h *History) Add(channel int, sample float32) {
	h.ring[h.next[channel]*len(h.next)+channel] = sample
	h.next[channel], h.held[channel] = h.after(h.next[channel]), min(h.held[channel]+1, h.depth)
}

func (h *History) after(row int) int {
	if row++; row < h.depth {
		return row
	}
	return 0
}

// Last returns up to so many of a channel's samples, oldest first. Those that are not finite are NaN.
func (h *History) Last(channel, most int) []float64 {
	samples := make([]float64, min(most, h.held[channel]))
	at := (h.next[channel] - len(samples) + h.depth) % h.depth
	for i := range samples {
		if samples[i] = float64(h.ring[at*len(h.next)+channel]); math.IsInf(samples[i], 0) {
			samples[i] = math.NaN()
		}
		at = h.after(at)
	}
	return samples
}

// Set makes some samples all that a channel holds. They end at the ring's first row, where a new channel starts.
func (h *History) Set(channel int, samples []float64) {
	samples = samples[max(len(samples)-h.depth, 0):]
	h.next[channel], h.held[channel] = (h.depth-len(samples))%h.depth, 0
	for _, v := range samples {
		h.Add(channel, float32(v))
	}
}

// Deepen makes room for at least so many rows.
func (h *History) Deepen(depth int) {
	if depth <= h.depth {
		return
	}
	deeper := New(len(h.next), depth)
	for c := range h.next {
		deeper.Set(c, h.Last(c, h.depth))
	}
	*h = *deeper
}

// Read sets a channel from a list of samples in a record.
func (h *History) Read(channel int, r *records.Reader) { h.Set(channel, r.AppendFloats(nil)) }
