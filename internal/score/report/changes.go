package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/score/summary"
)

// reach is the rows kept on each side of a change. Two changes within it of one another are one event.
const reach = 32

// A change is a row at which the job did much, with the rows around it. Its size is
//
//	Clean              |output − input|, or for a filled gap |output − the sample before the gap|
//	Cancel             |output − input − their mean difference nearby|, since an offset is kept or removed
//	Predict, Identify  |error|
type change struct {
	row     int
	size    float64
	offset  float64 // for Cancel, the mean difference
	first   int     // the row at which the excerpt starts
	excerpt pair[[]float32]
}

// changes keeps a channel's largest ones.
type changes struct {
	largest []change // in no order; one of size 0 is an empty place
	// tail is the last 2·reach rows: those that wait for what follows them, and what precedes these.
	tail pair[[]float32]
	rows int
	// distance sums, over so many samples, how far the input is from its segment's mean.
	distance float64
	samples  int
}

func newChanges(kept int) changes {
	rows := func(n int) pair[[]float32] { return pair[[]float32]{make([]float32, 0, n), make([]float32, 0, n)} }
	c := changes{largest: make([]change, kept), tail: rows(2 * reach)}
	for i := range c.largest {
		c.largest[i].excerpt = rows(2*reach + 1)
	}
	return c
}

func (c *changes) clone() changes {
	cloneRows := func(p pair[[]float32]) pair[[]float32] {
		return pair[[]float32]{slices.Clone(p.Before), slices.Clone(p.After)}
	}
	clone := *c
	clone.tail, clone.largest = cloneRows(c.tail), slices.Clone(c.largest)
	for i := range clone.largest {
		clone.largest[i].excerpt = cloneRows(c.largest[i].excerpt)
	}
	return clone
}

// placeFor returns the kept change that a new one at a row competes with: one nearby, or else the smallest.
func (c *changes) placeFor(row int) *change {
	place := &c.largest[0]
	for i := range c.largest {
		kept := &c.largest[i]
		if kept.size > 0 && row-kept.row <= reach {
			return kept
		}
		if kept.size < place.size {
			place = kept
		}
	}
	return place
}

// found returns the changes, largest first.
func (c *changes) found() []change {
	found := slices.DeleteFunc(slices.Clone(c.largest), func(e change) bool { return e.size == 0 })
	slices.SortFunc(found, func(a, b change) int { return cmp.Or(cmp.Compare(b.size, a.size), a.row-b.row) })
	return found
}

// deviation returns the input's mean absolute deviation, by which channels in different units are compared.
func (c *changes) deviation() float64 { return c.distance / float64(max(c.samples, 1)) }

// A changeFinder searches one channel at a time.
type changeFinder struct {
	job    bank.Job
	rows   pair[[]float32]
	sizes  []float64
	offset float64
}

// add searches a channel's next rows. Unless they are its last, it leaves reach of them for the next call.
func (f *changeFinder) add(c *changes, before, after []float32, last bool) {
	f.rows.Before = append(append(f.rows.Before[:0], c.tail.Before...), before...)
	f.rows.After = append(append(f.rows.After[:0], c.tail.After...), after...)
	n := len(f.rows.Before)
	first := c.rows - len(c.tail.Before)
	from, to := max(len(c.tail.Before)-reach, 0), n-reach
	if last {
		to = n
	}
	f.measure()
	for ; from < to; from += reach {
		peak, size := from, 0.0
		for i, s := range f.sizes[from:min(from+reach, to)] {
			if s > size && summary.Finite(s) {
				peak, size = from+i, s
			}
		}
		if place := c.placeFor(first + peak); size > place.size {
			f.record(place, peak, first)
		}
	}

	c.tail.Before = append(c.tail.Before[:0], f.rows.Before[max(n-2*reach, 0):]...)
	c.tail.After = append(c.tail.After[:0], f.rows.After[max(n-2*reach, 0):]...)
	c.rows += len(before)
	centre := meanOf(before)
	for _, v := range before {
		if summary.Finite(v) {
			c.distance += math.Abs(float64(v) - centre)
			c.samples++
		}
	}
}

// record describes in e the change at index i of the rows, which start at row first.
func (f *changeFinder) record(e *change, i, first int) {
	from, to := max(i-reach, 0), min(i+reach+1, len(f.sizes))
	e.row, e.size, e.offset, e.first = first+i, f.sizes[i], f.offset, first+from
	e.excerpt.Before = append(e.excerpt.Before[:0], f.rows.Before[from:to]...)
	e.excerpt.After = append(e.excerpt.After[:0], f.rows.After[from:to]...)
}

// measure sets the size of each row's change, which is not finite where there is none.
func (f *changeFinder) measure() {
	before, after := f.rows.Before, f.rows.After
	f.sizes = slices.Grow(f.sizes[:0], len(before))[:len(before)]
	switch f.job {
	case bank.Clean:
		held := math.NaN()
		for i, v := range before {
			if summary.Finite(v) {
				held = float64(v)
			}
			f.sizes[i] = math.Abs(float64(after[i]) - held)
		}
	case bank.Cancel:
		for i, v := range before {
			f.sizes[i] = float64(after[i]) - float64(v)
		}
		f.offset = meanOf(f.sizes)
		for i, difference := range f.sizes {
			f.sizes[i] = math.Abs(difference - f.offset)
		}
	default:
		for i, miss := range after {
			f.sizes[i] = math.Abs(float64(miss))
		}
	}
}

// meanOf leaves out what is missing.
func meanOf[F float32 | float64](values []F) float64 {
	sum, n := 0.0, 0
	for _, v := range values {
		if summary.Finite(v) {
			sum += float64(v)
			n++
		}
	}
	return sum / float64(max(n, 1))
}
