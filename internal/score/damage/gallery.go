package damage

import (
	"cmp"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/score/summary"
)

const (
	// A repair is shown for at most shownRows, with marginRows on each side.
	shownRows  = 400
	marginRows = 48
	ringRows   = 512
	// mostRepairs are kept. One of under leastRows is not large.
	mostRepairs = 48
	leastRows   = 4
)

// Repair is a stretch that was repaired, with its samples from row First.
type Repair struct {
	Stretch
	First         int64
	Before, After []float32
	// size is the sum of the squared changes, over the variance of the output. A filled gap counts as a change of one deviation.
	size float64
}

// gallery keeps the largest repairs. A nil gallery keeps nothing.
type gallery struct {
	channels int
	// before and after are rings of the latest rows, of which there have been so many.
	before, after []float32
	rows          int64
	// waiting are the stretches whose later margin has yet to come, oldest first.
	waiting []Stretch
	// kept is sorted, largest first.
	kept []Repair
}

func newGallery(channels int) *gallery {
	return &gallery{channels: channels, before: make([]float32, ringRows*channels), after: make([]float32, ringRows*channels)}
}

// offer proposes a stretch that has just ended, or has just reached shownRows.
func (g *gallery) offer(s Stretch) {
	if g != nil && s.Mark.Repaired() && s.Rows >= leastRows {
		g.waiting = append(g.waiting, s)
	}
}

// ended offers a short stretch. A long one was offered already, and now its length is known.
func (g *gallery) ended(s Stretch) {
	if g == nil || s.Rows < shownRows {
		g.offer(s)
		return
	}
	for k := range g.waiting {
		g.waiting[k].lengthen(s)
	}
	for k := range g.kept {
		g.kept[k].lengthen(s)
	}
}

func (s *Stretch) lengthen(whole Stretch) {
	if s.Channel == whole.Channel && s.Row == whole.Row {
		*s = whole
	}
}

func (s *Stretch) shownUntil() int64 { return s.Row + min(s.Rows, shownRows) + marginRows }

func (g *gallery) addRow(in, out []float32) {
	if g == nil {
		return
	}
	at := int(g.rows%ringRows) * g.channels
	copy(g.before[at:], in)
	copy(g.after[at:], out)
	g.rows++
	for len(g.waiting) > 0 && g.waiting[0].shownUntil() <= g.rows {
		g.consider(g.waiting[0])
		g.waiting = g.waiting[1:]
	}
}

func (g *gallery) flush() {
	if g == nil {
		return
	}
	for _, s := range g.waiting {
		g.consider(s)
	}
	g.waiting = nil
}

// consider keeps a repair if it is among the largest so far.
func (g *gallery) consider(s Stretch) {
	r := Repair{Stretch: s, First: max(s.Row-marginRows, 0)}
	var count, mean, spread, changed, filled float64
	for row := r.First; row < min(s.shownUntil(), g.rows); row++ {
		i := int(row%ringRows)*g.channels + s.Channel
		r.Before, r.After = append(r.Before, g.before[i]), append(r.After, g.after[i])
		before, after := float64(g.before[i]), float64(g.after[i])
		if !summary.Finite(after) {
			continue
		}
		count++
		step := after - mean
		mean += step / count
		spread += step * (after - mean)
		if summary.Finite(before) {
			changed += (after - before) * (after - before)
		} else {
			filled++
		}
	}
	r.size = filled + changed*count/max(spread, math.SmallestNonzeroFloat64)
	at, _ := slices.BinarySearchFunc(g.kept, r, func(a, b Repair) int { return cmp.Compare(b.size, a.size) })
	g.kept = slices.Insert(g.kept, at, r)
	g.kept = g.kept[:min(len(g.kept), mostRepairs)]
}

// Repairs returns the largest repairs, largest first, from a log that is illustrated and closed.
func (l *Log) Repairs() []Repair { return l.gallery.kept }
