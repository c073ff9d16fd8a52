package calibration

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/pool"
)

// Watch follows the channels of one stream. For each block, call Begin and then End.
type Watch struct {
	width   int
	threads int
	stripes []*stripe
	pool    *pool.Pool

	// These belong to the block between Begin and End.
	block   []float32
	lengths []int
	// ending tells the pool which half of the work is due. deferred leaves it to End to start the second.
	ending, deferred bool
	// helpers is how many goroutines the block is worth.
	helpers int
	changes []Change
	// followed has how far Follow has moved each centre since Mark. It is nil until then.
	followed map[int]float64
}

// Options say how a Watch works.
type Options struct {
	// Fixed leaves a channel alone once it has settled.
	Fixed bool
	// MayPause is nil, or marks the channels that keep their units through all but the deepest quiet.
	MayPause []bool
	// MayWander is nil, or marks the channels that keep their units through a wider drift.
	MayWander []bool
	// Threads is the most goroutines that are kept busy, the caller's among them.
	Threads int
}

// NewWatch follows channels with the given roles. Close it when done.
func NewWatch(roles []Role, o Options) *Watch {
	w := &Watch{width: len(roles), threads: o.Threads}
	for first := 0; first < len(roles); first += stripeWidth {
		s := newStripe(first, roles[first:min(first+stripeWidth, len(roles))], o.Fixed)
		copy(s.mayPause, o.MayPause[min(first, len(o.MayPause)):])
		copy(s.mayWander, o.MayWander[min(first, len(o.MayWander)):])
		w.stripes = append(w.stripes, s)
	}
	w.pool = pool.New(min(o.Threads, len(w.stripes)+1), w.observe)
	return w
}

// Close ends the watch's goroutines.
func (w *Watch) Close() { w.pool.Close() }

func (w *Watch) channel(c int) *Channel { return &w.stripes[c/stripeWidth].channels[c%stripeWidth] }

// Calibration returns channel c's current units.
func (w *Watch) Calibration(c int) backend.Calibration { return w.channel(c).Calibration }

// Changes returns how often channel c has been recalibrated.
func (w *Watch) Changes(c int) int { return int(w.channel(c).Changes) }

// Begin takes in a block, of which channel c has lengths[c] rows, or all if lengths is nil. It does only what
// stepping the block must wait for, and returns those changes. They are valid until End.
//
// With background set, the rest of the work goes on until End, on other goroutines.
func (w *Watch) Begin(block []float32, lengths []int, background bool) []Change {
	w.block, w.lengths, w.ending = block, lengths, false
	// Waking a goroutine takes as long as watching this many samples.
	const worthWaking = 1 << 17
	helpers := min(len(block)/worthWaking, len(w.stripes))
	w.pool.Start(len(w.stripes), helpers-1)
	changes := w.collect()

	w.ending = true
	if background {
		w.pool.Start(len(w.stripes), helpers)
	}
	w.deferred, w.helpers = !background, helpers
	return changes
}

// End finishes with the block, and returns the changes that follow its last row. They are valid until Begin.
func (w *Watch) End() []Change {
	if w.deferred {
		w.pool.Start(len(w.stripes), w.helpers-1)
	}
	changes := w.collect()
	w.block, w.lengths = nil, nil
	return changes
}

// Observe is Begin and End in one. It appends the block's changes to a list, in the order of their rows.
func (w *Watch) Observe(changes []Change, block []float32, lengths []int) []Change {
	changes = append(changes, w.Begin(block, lengths, false)...)
	changes = append(changes, w.End()...)
	slices.SortStableFunc(changes, func(a, b Change) int { return a.Row - b.Row })
	return changes
}

// collect waits for the stripes, and joins their changes.
func (w *Watch) collect() []Change {
	w.pool.Wait()
	w.changes = w.changes[:0]
	for _, s := range w.stripes {
		w.changes = append(w.changes, s.changes...)
	}
	return w.changes
}

func (w *Watch) observe(_, index int) {
	s := w.stripes[index]
	s.changes = s.changes[:0]
	v := view{w.block[s.first:], w.width, len(w.block) / w.width}
	switch {
	case w.ending:
		s.end(v)
	case w.lengths == nil:
		s.begin(v, nil)
	default:
		s.begin(v, w.lengths[s.first:][:len(s.channels)])
	}
}

// Follow moves channel c's centre to a sample that is far from it, and its probes with that. It is for a level that
// is known to have been free to jump.
func (w *Watch) Follow(c int, sample float32) {
	snapshot, fixed := w.Export(c), w.stripes[c/stripeWidth].fixed
	jump := float64(sample) - snapshot.Centre
	if fixed || snapshot.Stage != Settled || !finite(sample) || math.Abs(jump) <= far*snapshot.Scale {
		return
	}
	w.recentre(c, float64(sample))
	if w.followed != nil {
		w.followed[c] += jump
	}
}

// Mark is for the start of a recording that will be gone over several times.
func (w *Watch) Mark() { w.followed = map[int]float64{} }

// Unfollow undoes what Follow has done since Mark, and returns how far it moves each centre to do so.
func (w *Watch) Unfollow() (moves map[int]float64) {
	moves = map[int]float64{}
	for c, jump := range w.followed {
		moves[c] = -jump
		w.recentre(c, min(max(w.Calibration(c).Centre-jump, -math.MaxFloat32), math.MaxFloat32))
	}
	clear(w.followed)
	return moves
}

func (w *Watch) recentre(c int, centre float64) {
	snapshot := w.Export(c)
	jump := centre - snapshot.Centre
	snapshot.Centre = centre
	for i, v := range snapshot.Probes {
		snapshot.Probes[i] = float32(float64(v) + jump)
	}
	w.Import(c, snapshot)
}

// Export returns channel c's part of a checkpoint.
func (w *Watch) Export(c int) Snapshot {
	s, k := w.stripes[c/stripeWidth], c%stripeWidth
	snapshot := Snapshot{Channel: s.channels[k], Seen: s.clock - s.behind[k]}
	for i := range snapshot.Probes {
		snapshot.Probes[i] = s.probeRow(i)[k]
	}
	return snapshot
}

// Import restores channel c.
func (w *Watch) Import(c int, snapshot Snapshot) {
	s, k := w.stripes[c/stripeWidth], c%stripeWidth
	s.channels[k], s.behind[k], s.stale = snapshot.Channel, s.clock-snapshot.Seen, true
	for i, v := range snapshot.Probes {
		s.probeRow(i)[k] = v
	}
}
