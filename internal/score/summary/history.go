package summary

// A history is a Timeline of spans for each channel of a tile. The channels' spans of one time lie side by
// side, so that closing a window walks straight through memory.
type history struct {
	spans [maxSpans][]span // by time and then by channel; nil until it is needed
	width []int            // by channel, the rows in a span
}

func newHistory(channels int) history {
	h := history{width: make([]int, channels)}
	for c := range h.width {
		h.width[c] = firstWindow
	}
	return h
}

// add appends channel c's window of the rows from one up to another, which lie within one span.
func (h *history) add(c int, window *span, from, to int) {
	i := from / h.width[c]
	if h.spans[i] == nil {
		h.spans[i] = make([]span, len(h.width))
	}
	if from == i*h.width[c] {
		h.spans[i][c] = *window
	} else {
		h.spans[i][c].add(window)
	}
	if to == maxSpans*h.width[c] {
		h.mergePairs(c)
	}
}

func (h *history) mergePairs(c int) {
	for i := range maxSpans / 2 {
		h.spans[i][c] = h.spans[2*i][c]
		h.spans[i][c].add(&h.spans[2*i+1][c])
	}
	h.width[c] *= 2
}

// appendTo appends the spans of channel c, to which so many rows have been added.
func (h *history) appendTo(spans []span, c, rows int) []span {
	for i := range (rows + h.width[c] - 1) / h.width[c] {
		spans = append(spans, h.spans[i][c])
	}
	return spans
}
