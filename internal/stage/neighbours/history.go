package neighbours

import (
	"math"
	"math/bits"
)

const (
	// historyRows is how far back the repairer remembers. It is a power of two.
	historyRows = 4096
	// tileRows consecutive values of a channel lie together, so both a row and a column are cheap to read.
	// Tiles are an odd number of cache lines apart, so that a row spreads over the whole cache.
	tileRows   = 128
	tileStride = tileRows + 16
)

// history is a ring of every channel's latest swings, as repaired, and of which of them were damaged.
// Rows before the first read as good zeros.
type history struct {
	channels int
	swings   []float32
	// damaged has a bit for each swing.
	damaged []uint64
}

func newHistory(channels int) history {
	return history{channels, make([]float32, channels*historyRows/tileRows*tileStride), make([]uint64, channels*historyRows/64)}
}

// index is the place of a channel's swing in a row.
func (h *history) index(channel int, row int64) int {
	slot := uint(row) % historyRows
	return (int(slot/tileRows)*h.channels+channel)*tileStride + int(slot%tileRows)
}

// word returns the word of damaged that has a channel's bit for a row, and the bit's number.
func (h *history) word(channel int, row int64) (*uint64, uint) {
	slot := uint(row) % historyRows
	return &h.damaged[int(slot/64)*h.channels+channel], slot % 64
}

func (h *history) at(channel int, row int64) float64 {
	return float64(h.swings[h.index(channel, row)])
}

func (h *history) set(channel int, row int64, swing float64, damaged bool) {
	h.swings[h.index(channel, row)] = narrow(swing)
	word, bit := h.word(channel, row)
	*word &^= 1 << bit
	if damaged {
		*word |= 1 << bit
	}
}

func (h *history) isDamaged(channel int, row int64) bool {
	word, bit := h.word(channel, row)
	return *word>>bit&1 != 0
}

// column fills to with a channel's swings from a row on.
func (h *history) column(to []float64, channel int, from int64) {
	for len(to) > 0 {
		n := min(tileRows-int(uint(from)%tileRows), len(to))
		tile := h.swings[h.index(channel, from):][:n]
		for k := range to[:n] {
			to[k] = float64(tile[k])
		}
		to, from = to[n:], from+int64(n)
	}
}

// countDamaged counts a channel's damaged samples in a span.
func (h *history) countDamaged(channel int, rows span) (count int) {
	for row := rows.from; row < rows.to; {
		word, bit := h.word(channel, row)
		n := min(64-int64(bit), rows.to-row)
		count += bits.OnesCount64(*word >> bit << (64 - n))
		row += n
	}
	return count
}

// fromNeighbours is the spatial estimate of a channel's swing in a row.
func (h *history) fromNeighbours(taps []tap, weights *[maxTaps]float64, row int64) (sum float64) {
	if uint(row)%tileRows < maxLag {
		for k, t := range taps {
			sum += weights[k] * h.at(int(t.Channel), row-int64(t.Lag))
		}
		return sum
	}
	// Every lag is in this row's tile.
	start := h.index(0, row)
	for k, t := range taps {
		sum += weights[k] * float64(h.swings[start+int(t.Channel)*tileStride-int(t.Lag)])
	}
	return sum
}

// residuals returns a channel's residuals in the rows before the given one, newest first.
func (h *history) residuals(channel int, taps []tap, weights *[maxTaps]float64, row int64) (past [residualOrder]float64) {
	for k := range past {
		row--
		past[k] = h.at(channel, row) - h.fromNeighbours(taps, weights, row)
	}
	return past
}

// span is the rows from … to−1.
type span struct{ from, to int64 }

func (s span) rows() int { return int(s.to - s.from) }

// narrow rounds to a finite float32.
func narrow(v float64) float32 {
	switch {
	case math.Abs(v) <= math.MaxFloat32:
		return float32(v)
	case math.IsNaN(v):
		return 0
	}
	return float32(math.Copysign(math.MaxFloat32, v))
}

func missing(sample float32) bool { return sample-sample != 0 }
