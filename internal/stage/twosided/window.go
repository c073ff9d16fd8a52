package twosided

import (
	"bytes"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/room"
)

// A status says what a row of a window holds. It is a byte so that a window can be searched fast.
type status = byte

const (
	good    status = iota // a sample that is kept
	bridged               // part of a long gap, fixed on its straight line
	missing               // part of a shorter gap
	suspect               // a sample that is held out as an impulse
)

// isFree tells whether the model chooses a row's value.
func (w *window) isFree(t int) bool { return w.status[t] >= missing }

const (
	rowsPerLag    = 8 // a window has at least this many samples for each lag that is fitted
	fewestToJudge = 8 // with fewer samples, none is an impulse
	mostFits      = 3
	refitShare    = 0.1 // another fit is worth its time if what has just been found was this much of the errors
)

// A window repairs a stretch of one channel. It keeps nothing from one stretch to the next but its memory.
type window struct {
	threshold float64

	x       []float64 // the samples as read
	y       []float64 // the same, repaired
	e       []float64 // A y
	status  []status
	scores  []float64 // of the suspects
	present int       // how many rows have a sample
	gaps    []int     // the rows that are missing
	quantum float64
	width   float64 // of the range of the samples, less impulses

	model      model
	solver     interpolator
	background []float64 // the usual deviation of e, for each stretch of backgroundRows
	suspects   []int     // scratch
	peaks      []int     // scratch
	runs       []span    // scratch
	gradients  []float64 // scratch
	restored   []float64 // scratch
}

// load takes the samples from row start of a channel, and tells whether there is anything to work from.
func (w *window) load(samples []float32, start int64, s *survey) bool {
	n := len(samples)
	w.x, w.e, w.gradients = room.Resized(w.x, n), room.Resized(w.e, n), room.Resized(w.gradients, n)
	w.scores, w.status = room.Resized(w.scores, n), room.Resized(w.status, n)
	clear(w.scores)
	clear(w.status)
	w.quantum = s.quantum()
	w.present = n
	for t, v := range samples {
		w.x[t] = float64(v)
		if isMissing(v) {
			w.status[t] = missing
			w.present--
		}
	}
	for _, b := range s.bridges {
		if b.from >= start+int64(n) {
			break
		}
		for t := max(b.from-start, 0); t < min(b.to-start, int64(n)); t++ {
			if w.status[t] == missing {
				w.x[t] = b.at(start + t)
				w.status[t] = bridged
			}
		}
	}
	w.y, w.gaps = append(w.y[:0], w.x...), w.appendRows(w.gaps[:0], missing)
	return len(w.gaps) < n
}

// repair finds the impulses, and leaves y with them and the gaps interpolated.
func (w *window) repair() {
	w.holdOverGaps()
	if w.isJudged() {
		w.addGross()
	}
	// A random walk needs no fit, so no impulse can spoil it. It finds the large ones, before they spoil the next model.
	w.refit(1)
	w.findImpulses()

	// Where much is missing, a fit would learn the filling and not the signal.
	lags := min(modelLags, w.present/rowsPerLag)
	if lags > 1 && 2*len(w.gaps) < w.present {
		for range mostFits {
			before := w.repairEnergy()
			w.refit(lags)
			w.findImpulses()
			if math.Abs(w.repairEnergy()-before)*w.model.diagonal <= refitShare*floats.Dot(w.e, w.e) {
				break
			}
		}
	}
	w.interpolateAll()
}

// holdOverGaps gives each missing row a finite value to start from.
func (w *window) holdOverGaps() {
	first := slices.IndexFunc(w.status, func(s status) bool { return s != missing })
	for _, t := range w.gaps {
		w.y[t] = w.y[max(t-1, first)]
	}
}

func (w *window) refit(lags int) {
	w.model.fit(w.y, lags)
	w.model.whiten(w.e, w.y)
	w.interpolateAll()
}

// repairEnergy returns Σ (x − y)² over the suspects.
func (w *window) repairEnergy() float64 {
	sum := 0.0
	for _, t := range w.listSuspects() {
		sum += w.size(t) * w.size(t)
	}
	return sum
}

// size returns that of the impulse at a suspect row.
func (w *window) size(t int) float64 { return math.Abs(w.x[t] - w.y[t]) }

// listSuspects returns their rows in order. The list lasts until the next call.
func (w *window) listSuspects() []int {
	w.suspects = w.appendRows(w.suspects[:0], suspect)
	return w.suspects
}

// appendRows appends those that have a status, in order.
func (w *window) appendRows(rows []int, s status) []int {
	for t := 0; ; t++ {
		skipped := bytes.IndexByte(w.status[t:], s)
		if skipped < 0 {
			return rows
		}
		t += skipped
		rows = append(rows, t)
	}
}

// interpolateAll solves for every free row.
func (w *window) interpolateAll() {
	w.solver.rows = w.appendRows(append(w.solver.rows[:0], w.gaps...), suspect)
	slices.Sort(w.solver.rows)
	w.solver.solve(&w.model, w.y, w.e)
}

// interpolate solves for the free rows among from … to−1, and for the rest of any gap that those cut.
func (w *window) interpolate(from, to int) {
	w.selectFree(from, to)
	w.solver.solve(&w.model, w.y, w.e)
}

func (w *window) selectFree(from, to int) {
	from = max(from, 0)
	to = min(to, len(w.y))
	for from > 0 && w.isFree(from) {
		from--
	}
	for to < len(w.y) && w.isFree(to-1) {
		to++
	}
	w.solver.rows = w.solver.rows[:0]
	for t := from; t < to; t++ {
		if w.isFree(t) {
			w.solver.rows = append(w.solver.rows, t)
		}
	}
}

// appendEdits appends those of the rows from … to−1. The window begins at row start of its channel.
func (w *window) appendEdits(edits []edit, start int64, from, to int) []edit {
	if bytes.Count(w.status, []status{good}) == len(w.status) {
		return edits
	}
	low, high := math.Inf(1), math.Inf(-1)
	for t, v := range w.x {
		if w.isFree(t) {
			continue
		}
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	for t := from; t < to; t++ {
		if w.status[t] != good {
			value := min(max(w.y[t], low), high)
			edits = append(edits, edit{row: start + int64(t), value: float32(value), score: float32(w.scores[t])})
		}
	}
	return edits
}
