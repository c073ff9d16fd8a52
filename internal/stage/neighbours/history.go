package neighbours

import "math"

// The lengths of time by which the stage learns, in rows.
const (
	// blockRows is the unit in which usual sizes are measured. It holds a whole spike or QRS complex.
	blockRows = 128
	// lessonRows are learned at a time, which spreads the cost of solving.
	lessonRows = 4 * blockRows
	// doubtRows is how far back a verdict can reach. No row is learned until it is that old.
	doubtRows = 2 * blockRows
	// windowRows are kept for choosing neighbours: over a hundred for each weight.
	windowRows = 4 * lessonRows

	// History keeps all that a lesson reads, and has room for a window more.
	keptRows    = maxLag + windowRows + doubtRows
	historyRows = keptRows + windowRows
)

// span is the rows from … to−1.
type span struct{ from, to int64 }

func (s span) rows() int { return int(s.to - s.from) }

// history holds every channel's latest good swings. A damaged one is NaN, and so are those before the first row, and a passed channel's.
// No repair is ever stored, so none can be made from another, or learned from.
//
// After the last channel comes one more, which is always NaN. It stands for a neighbour that is gone.
type history struct {
	// swings has historyRows for each channel, starting at the row first.
	swings []float32
	first  int64
}

var nan32 = float32(math.NaN())

func newHistory(channels int) history {
	h := history{swings: make([]float32, (channels+1)*historyRows)}
	h.clear(0)
	return h
}

// clear forgets everything, and makes room for a row.
func (h *history) clear(row int64) {
	h.first = row - row%windowRows - keptRows
	for i := range h.swings {
		h.swings[i] = nan32
	}
}

// slide makes room for another window.
func (h *history) slide() {
	for at := 0; at < len(h.swings); at += historyRows {
		copy(h.swings[at:at+keptRows], h.swings[at+windowRows:])
	}
	h.first += windowRows
}

func (h *history) at(channel int, row int64) *float32 {
	return &h.swings[channel*historyRows+int(row-h.first)]
}

// column returns a tap's values in some rows, in place.
func (h *history) column(t tap, rows span) []float32 {
	return h.swings[t.offset()+int(rows.from-h.first):][:rows.rows()]
}

// of returns a channel's swings in some rows, in place.
func (h *history) of(channel int, rows span) []float32 {
	return h.column(tap{channel: int32(channel)}, rows)
}

// countGood counts a channel's good swings in some rows.
func (h *history) countGood(channel int, rows span) (good int) {
	for _, swing := range h.of(channel, rows) {
		if !missing(swing) {
			good++
		}
	}
	return good
}

// weigh returns Σ weight·tap over the taps that are good in a row, and the others.
func (h *history) weigh(m *model, f *fit, row int64) (sum float64, lost tapSet) {
	place := int(row - h.first)
	for k, t := range m.taps() {
		if swing := h.swings[place+t.offset()]; missing(swing) {
			lost |= 1 << k
		} else {
			sum += f.weights[k] * float64(swing)
		}
	}
	return sum, lost
}

// missing reports whether a sample is NaN or infinite.
func missing[T float32 | float64](sample T) bool { return sample*0 != 0 }
