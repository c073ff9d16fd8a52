package summary

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/bank"
)

// tileChannels is few enough that a tile's sums stay in a core's cache for a whole block.
const tileChannels = 1024

// A tile scores some neighbouring channels, which it numbers from 0. Tiles share nothing, so threads
// can share the tiles.
type tile struct {
	config Config // of these channels alone
	first  int    // the Scorer's number for channel 0
	rows   int

	windowStart, windowEnd int
	ordinary               ordinary
	exceptions             []exceptions
	channels               []channel
	history                history

	// Variances are summed about the previous window's means, which are also what an impulse
	// stands out from. They stay zero where an error is a difference from the input.
	inCentre, outCentre []float32
	past                []pastRow // for Predict, a ring of the last Horizon rows
	oldest              int       // in past
	found               []int     // for Predict, the channels with an impulse in this row
	unvaried            []int     // the channels that have shown at most one value
}

// channel is what outlasts a window.
type channel struct {
	first           float32
	started, varied bool
	// passed is empty, or the status of a channel that was passed through.
	passed                    Status
	impulses, missing, filled int
}

func newTile(config Config, first int) *tile {
	n := min(len(config.Names)-first, tileChannels)
	config.Names = config.Names[first:][:n]
	if config.Lengths != nil {
		config.Lengths = config.Lengths[first:][:n]
	}
	t := &tile{
		config:     config,
		first:      first,
		windowEnd:  firstWindow,
		ordinary:   newOrdinary(n),
		exceptions: make([]exceptions, n),
		channels:   make([]channel, n),
		history:    newHistory(n),
		inCentre:   make([]float32, n),
		outCentre:  make([]float32, n),
		unvaried:   make([]int, n),
	}
	for c := range n {
		t.unvaried[c] = c
	}
	return t
}

// add scores the tile's part of rows that are width values wide.
func (t *tile) add(inRows, outRows []float32, width int) {
	// The last channels cost nothing once their series have ended.
	running := len(t.channels)
	for running > 0 && t.isPadding(running-1) {
		running--
	}
	if running == 0 {
		t.rows += len(inRows) / width
		return
	}
	for at := t.first; at < len(inRows); at += width {
		in, out := inRows[at:][:len(t.channels)], outRows[at:][:len(t.channels)]
		if len(t.unvaried) > 0 {
			t.watchUnvaried(in, out)
		}
		in, out = in[:running], out[:running]
		switch t.config.Job {
		case bank.Predict:
			t.addPrediction(in, out)
		case bank.Cancel:
			t.addVariances(in, out, t.outCentre)
		case bank.Identify:
			t.addVariances(in, out, in)
		case bank.Clean:
			t.addRepairs(in, out)
		}
		t.rows++
		if t.rows == t.windowEnd {
			t.closeWindows()
		}
	}
}

func (t *tile) watchUnvaried(in, out []float32) {
	t.unvaried = slices.DeleteFunc(t.unvaried, func(c int) bool {
		ch := &t.channels[c]
		if !Finite(in[c]) || t.isPadding(c) {
			return false
		}
		if !ch.started {
			ch.started, ch.first = true, in[c]
			t.centreOn(c, in[c], out[c])
		}
		ch.varied = in[c] != ch.first
		return ch.varied
	})
}

func (t *tile) centreOn(c int, in, out float32) {
	if t.config.Job != bank.Predict {
		t.inCentre[c] = in
	}
	if t.config.Job == bank.Cancel && Finite(out) {
		t.outCentre[c] = out
	}
}

func (t *tile) isPadding(c int) bool { return t.config.RowsOf(c, t.rows+1) <= t.rows }

// openWindow sets window to the score of channel c's rows that are not yet in its history, and returns their number.
func (t *tile) openWindow(c int, window *span) int {
	rows := max(t.config.RowsOf(c, t.rows)-t.windowStart, 0)
	e := &t.exceptions[c]
	if t.config.Job == bank.Clean {
		window.replaced = e.replaced
		return rows
	}
	kept := t.ordinary.sums(c)
	window.kept.set(&kept, rows-e.unscored-e.asideCount, t.inCentre[c], t.outCentre[c])
	window.aside.set(&e.aside, e.asideCount, t.inCentre[c], t.outCentre[c])
	return rows
}

// spans returns all of channel c's rows so far, in spans of a width. They are in buffer if it has room.
func (t *tile) spans(c int, buffer []span) (spans []span, width int) {
	closed, width := t.config.RowsOf(c, t.windowStart), t.history.width[c]
	spans = t.history.appendTo(buffer[:0], c, closed)
	var window span
	if t.openWindow(c, &window) == 0 {
		return spans, width
	}
	if closed%width == 0 {
		return append(spans, window), width
	}
	spans[len(spans)-1].add(&window)
	return spans, width
}

// rescaled reports whether so much of a window was beyond the limit that the signal has grown,
// or only just begun, rather than been hit by impulses.
func (s *span) rescaled() bool { return s.aside.n > s.kept.n/2 }

func (t *tile) closeWindows() {
	width := firstWindow
	var window span
	for c := range t.channels {
		rows := t.openWindow(c, &window)
		if rows == 0 {
			continue
		}
		ch, limit, e := &t.channels[c], &t.ordinary.limit[c], &t.exceptions[c]
		t.history.add(c, &window, t.windowStart, t.windowStart+rows)
		width = max(width, t.history.width[c])
		ch.missing += e.missing
		ch.filled += e.filled

		typical := window.kept
		if window.rescaled() {
			typical = window.raw()
			*limit = max(impulseFactor*(t.ordinary.beforeAbs[c]+e.aside.beforeAbs)/typical.n, math.SmallestNonzeroFloat32)
		} else if typical.n > 0 {
			ch.impulses += e.impulses
			*limit = nextLimit(*limit, t.ordinary.beforeAbs[c]/typical.n)
		}
		if typical.n > 0 {
			t.centreOn(c, float32(typical.before.mean), float32(typical.after.mean))
		}
		t.ordinary.reset(c)
		*e = exceptions{}
	}
	t.windowStart, t.windowEnd = t.rows, t.rows+min(width, longestWindow)
}
