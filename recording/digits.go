package recording

import (
	"math"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/digits"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// GuardDigits has Read fail where float32 begins to round away a channel's changes, since no offset was taken off it
// or it has moved far from that. passes says which block columns the job leaves alone. It must come after Centre and before any Read.
func (r *Reader) GuardDigits(passes func(column int) bool) {
	if !r.isWide() {
		return
	}
	n := len(r.selected.Channels)
	r.digits = &digitGuard{safe: make([]float32, n), watches: make([]digits.Watch, n)}
	if h := r.lines.History; h != nil {
		h.Watches = grown(h.Watches, n)
		r.digits.watches = h.Watches
	}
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
	watches []digits.Watch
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
			rounding := math.Abs(exact - b.Offset(row, column) - float64(given))
			// A job that keeps the samples which it does not replace does a steady count no harm.
			if w.Add(exact, rounding) && (w.Turns() || !r.options.Exact) {
				g.fault = r.digitFault(b, row, column)
				r.cutTo(b, row+1)
				return
			}
			// The sample after a large one is watched too, or a row of impulses would look like a level.
			if safe[column] = w.Safe(); max(given, -given) >= safe[column] {
				safe[column] = 0
			}
		}
	}
}

func (r *Reader) digitFault(b *format.Block, row, column int) error {
	name, advice := r.selected.Channels[column].Name, "run each level by itself, or leave it out with --channels"
	if len(b.Series) > 0 {
		name, advice = b.Series[row].Name, "give --output a file, where each series is looked at first"
	}
	return message.Errorf("by row %d, %s is at %.7g, where the filters' float32 would round its changes away; "+
		"only the level of the rows that calibrate it can be taken off, so subtract its offset beforehand, or "+advice,
		b.Start+int64(row), phrase.Quote(name), b.Value(row, column))
}
