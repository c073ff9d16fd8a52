package calibration

import (
	"cmp"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/backend"
)

// Everything happens at fixed counts of a channel's own samples, so that blocks and neighbours do not matter.
const (
	// Probes is how many recent samples of each channel are kept: one from every stride.
	Probes = 64
	stride = 16
	// window is the time between reviews of the probes, which span two windows.
	window = Probes * stride / 2
	// glance is the time between looks at a channel that has not settled.
	glance = 32
)

// Stage is how well a channel's units are known.
type Stage uint8

// The values are stored in checkpoints.
const (
	// Unwatched channels are taken as they are.
	Unwatched Stage = iota
	// Unseen channels have had no finite sample.
	Unseen
	// Rough channels have their first value as centre, and as scale about their largest step from it, if any.
	Rough
	// Settled channels have units from a window of samples.
	Settled
)

// Channel is what is known about one channel, apart from its probes.
type Channel struct {
	backend.Calibration
	Stage Stage
	// First is a rough channel's first finite sample, and Peak the farthest it has been from there.
	First, Peak float64
	// Age counts the reviews since a rough channel's scale was set.
	Age uint32
	// Changes counts the recalibrations.
	Changes uint32
}

// Change gives a channel new units from a row of a block onwards. Row may be the one after the last.
type Change struct {
	Row, Channel int
	backend.Calibration
}

// Watch follows the channels of one stream.
type Watch struct {
	fixed    bool
	channels []Channel
	// probes is Probes × channels.
	probes []float32
	// A channel has seen clock − behind[c] samples. behind is nil while all channels keep in step.
	clock    int64
	behind   []int64
	imported bool
	// unsettled lists the unseen and rough channels in order. It is rebuilt when stale.
	unsettled []int
	stale     bool
	changes   []Change
	scratch   []float32
}

// NewWatch follows the channels marked true. If fixed, it leaves a channel alone once that has settled.
func NewWatch(watched []bool, fixed bool) *Watch {
	w := &Watch{fixed: fixed, channels: make([]Channel, len(watched)), probes: make([]float32, Probes*len(watched)), stale: true}
	for c, on := range watched {
		if on {
			w.channels[c].Stage = Unseen
		} else {
			w.channels[c].Scale = 1
		}
	}
	for i := range w.probes {
		w.probes[i] = float32(math.NaN())
	}
	return w
}

// Calibration returns channel c's current units.
func (w *Watch) Calibration(c int) backend.Calibration { return w.channels[c].Calibration }

// Changes returns how often channel c has been recalibrated.
func (w *Watch) Changes(c int) int { return int(w.channels[c].Changes) }

// Calibrate sets the units of channel c from column c mod width of a block.
func (w *Watch) Calibrate(block []float32, width int) {
	// Columns are gathered a cache line at a time.
	const tile = 16
	rows := len(block) / width
	columns := make([]float32, min(tile, width)*rows)
	for first := 0; first < width; first += tile {
		n := min(tile, width-first)
		for t := range rows {
			copy(columns[t*n:][:n], block[t*width+first:])
		}
		for k := range n {
			ch := Channel{Stage: Unseen}
			if w.scratch = appendFinite(w.scratch[:0], columns[:rows*n], n, k); len(w.scratch) > 0 {
				ch = Channel{Calibration: estimate(w.scratch), Stage: Settled}
				if ch.Scale == 0 {
					ch.Stage, ch.First = Rough, ch.Centre
				}
			}
			for c := first + k; c < len(w.channels); c += width {
				if w.channels[c].Stage != Unwatched {
					w.channels[c] = ch
				}
			}
		}
	}
	w.stale = true
}

// Observe takes in a block, of which channel c has lengths[c] rows, or all if lengths is empty.
// It returns the changes in order of row. They are valid until the next call.
func (w *Watch) Observe(block []float32, lengths []int) []Change {
	width := len(w.channels)
	rows := len(block) / width
	if w.stale {
		w.unsettled, w.stale = w.unsettled[:0], false
		for c, ch := range w.channels {
			if ch.Stage == Unseen || ch.Stage == Rough {
				w.unsettled = append(w.unsettled, c)
			}
		}
	}
	w.changes = w.changes[:0]
	if w.behind == nil && len(lengths) == 0 {
		w.observeRun(block, 0, width, rows, w.clock)
	} else {
		for c := range width {
			n := rows
			if len(lengths) > 0 {
				n = lengths[c]
			}
			seen := w.seen(c)
			w.observeRun(block, c, c+1, n, seen)
			w.setSeen(c, seen+int64(n-rows))
		}
	}
	w.clock += int64(rows)
	slices.SortStableFunc(w.changes, func(a, b Change) int { return cmp.Compare(a.Row, b.Row) })
	return w.changes
}

func (w *Watch) seen(c int) int64 {
	if w.behind == nil {
		return w.clock
	}
	return w.clock - w.behind[c]
}

func (w *Watch) setSeen(c int, seen int64) {
	if w.behind == nil && seen != w.clock {
		w.behind = make([]int64, len(w.channels))
	}
	if w.behind != nil {
		w.behind[c] = w.clock - seen
	}
}

// observeRun handles channels from … to−1, which have all seen the same number of samples.
func (w *Watch) observeRun(block []float32, from, to, rows int, seen int64) {
	width := len(w.channels)
	low, _ := slices.BinarySearch(w.unsettled, from)
	high, _ := slices.BinarySearch(w.unsettled, to)
	for t := range rows {
		row, count := block[t*width:][:width], uint64(seen)+uint64(t)
		// The probe's place in its stride is scrambled, so that no periodic signal is always met in one phase.
		if slot := count / stride; count%stride == (slot*slot*0x9e3779b97f4a7c15)>>32%stride {
			copy(w.probes[int(slot%Probes)*width+from:], row[from:to])
		}
		for _, c := range w.unsettled[low:high] {
			ch := &w.channels[c]
			ch.track(row[c])
			if (count+1)%glance == 0 {
				w.note(t+1, c, ch.roughUnits())
			}
		}
		if (count+1)%window == 0 {
			latest := w.probes[int(count/window%2)*len(w.probes)/2:][:len(w.probes)/2]
			for c := from; c < to; c++ {
				w.note(t+1, c, w.review(c, latest))
			}
		}
	}
}

func (w *Watch) note(row, c int, to backend.Calibration) {
	if ch := &w.channels[c]; to != ch.Calibration {
		// Finding a channel's first value is not yet a calibration.
		if to.Scale > 0 {
			ch.Changes++
		}
		ch.Calibration, w.changes = to, append(w.changes, Change{row, c, to})
	}
}

// Snapshot is all that the watch holds about one channel.
type Snapshot struct {
	Channel
	Seen   int64
	Probes [Probes]float32
}

// Export returns channel c's part of a checkpoint.
func (w *Watch) Export(c int) Snapshot {
	s := Snapshot{Channel: w.channels[c], Seen: w.seen(c)}
	for k := range s.Probes {
		s.Probes[k] = w.probes[k*len(w.channels)+c]
	}
	return s
}

// Import restores channel c into a new watch.
func (w *Watch) Import(c int, s Snapshot) {
	// The first count that is imported sets the clock, so that channels in step stay on the fast path.
	if !w.imported {
		w.clock, w.imported = s.Seen, true
	}
	w.channels[c], w.stale = s.Channel, true
	w.setSeen(c, s.Seen)
	for k, v := range s.Probes {
		w.probes[k*len(w.channels)+c] = v
	}
}
