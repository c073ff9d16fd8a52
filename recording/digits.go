package recording

import (
	"math"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// GuardDigits has Read fail where float32 begins to round away a channel's changes, since no offset was taken off it
// or it has moved far from that. passes says which block columns the job leaves alone. It must come after Centre and before any Read.
func (r *Reader) GuardDigits(passes func(column int) bool) {
	if r.source.Stored.LosslessFloat() == sample.Float32 {
		return
	}
	n := len(r.selected.Channels)
	r.digits = &digitGuard{safe: make([]float32, n), watches: make([]digitWatch, n)}
	for column, c := range r.selected.Channels {
		if c.Trigger || c.Classes != nil || passes(column) {
			r.digits.safe[column] = math.MaxFloat32
		}
	}
}

// digitGuard has an element for each block column, or for each series of a live table.
type digitGuard struct {
	// safe is the size up to which a sample needs no watching.
	safe    []float32
	watches []digitWatch
	fault   error
}

// guardDigits cuts some rows short where a channel's digits are found to be lost. The next read then fails.
func (r *Reader) guardDigits(b *format.Block) {
	g := r.digits
	for row := range b.Rows {
		first := 0
		if len(b.Series) > 0 {
			first = b.Series[row].Index
			g.safe, g.watches = grown(g.safe, first+1), grown(g.watches, first+1)
		}
		safe := g.safe[first:][:b.Channels]
		for column, given := range b.Data[row*b.Channels:][:b.Channels] {
			if size := math.Abs(float64(given)); !(size >= float64(safe[column]) && size <= math.MaxFloat32) {
				continue
			}
			w, exact := &g.watches[first+column], b.Value(row, column)
			rounding := math.Abs(exact - r.selected.Channels[column].Offset - float64(given))
			// A job that keeps the samples which it does not replace does a steady count no harm.
			if w.add(exact, rounding) && (w.turns > 0 || !r.options.Exact) {
				g.fault = r.digitFault(b, row, column)
				r.cutTo(b, row+1)
				return
			}
			// The sample after a large one is watched too, or a row of impulses would look like a level.
			if safe[column] = float32(min(farSteps*w.first, math.MaxFloat32)); max(given, -given) >= safe[column] {
				safe[column] = 0
			}
		}
	}
}

func (r *Reader) digitFault(b *format.Block, row, column int) error {
	const lost = "by row %d, %s is at %.7g, where the filters' float32 would round its changes away; "
	at, level := b.Start+int64(row), b.Value(row, column)
	if len(b.Series) > 0 {
		return message.Errorf(lost+"subtract its offset beforehand, or give --output a file, for which that is done", at, phrase.Quote(b.Series[row].Name), level)
	}
	return message.Errorf(lost+"only its first level can be taken off, so run each level by itself, subtract the offset beforehand, or leave it out with --channels",
		at, phrase.Quote(r.selected.Channels[column].Name), level)
}

// digitWatch follows a channel's changes in windows of enoughChanges. Their usual size in a window is the geometric mean,
// which a jump hardly moves.
type digitWatch struct {
	last, lastChange float64
	seen             bool
	// first is the usual size in the first window, and largest the greatest in any.
	first, largest float64
	window
}

type window struct {
	// turns counts the changes that reverse the one before, and exponents sums the binary exponents of all.
	changes, turns, exponents int
	// blurs counts the roundings that are large beside their change and the first ones, and losses those that are so beside the largest too.
	blurs, losses int
}

// add takes a sample and what float32 rounds off it, and reports whether the channel's digits are being lost.
// A smooth signal that only comes to rest loses nothing, since its changes were once far larger than the rounding.
func (w *digitWatch) add(v, rounding float64) (lost bool) {
	// A rounding is large beyond a tenth of a change. A change of a few of float64's own last bits is none.
	const large, ownRounding, leastNormal = 0.1, 0x1p-50, 0x1p-126
	if w.changes == enoughChanges {
		w.largest = max(w.largest, math.Ldexp(1, w.exponents/enoughChanges))
		if w.first == 0 {
			w.first = w.largest
		}
		w.window = window{}
	}
	change, seen := v-w.last, w.seen
	w.last, w.seen = v, true
	size := math.Abs(change)
	if !seen || size <= ownRounding*math.Abs(v) || math.Abs(v) < leastNormal {
		return false
	}
	if change*w.lastChange < 0 {
		w.turns++
	}
	w.changes, w.exponents, w.lastChange = w.changes+1, w.exponents+math.Ilogb(size), change
	if rounding > large*max(size, w.first) {
		w.blurs++
	}
	if rounding > large*max(size, w.largest) {
		w.losses++
	}
	return 2*w.losses >= enoughChanges || 2*w.blurs >= enoughChanges && 4*w.turns >= enoughChanges
}
