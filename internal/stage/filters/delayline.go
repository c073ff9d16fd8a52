package filters

import (
	"math"
	"slices"
)

// delayLine delays the rows of a stream. It starts full of missing samples.
type delayLine struct {
	depth, width int
	// ring is depth × width, and oldest is the row of it that is given up next.
	ring   []float32
	oldest int
}

func newDelayLine(width, depth int) delayLine {
	return delayLine{depth: depth, width: width, ring: slices.Repeat([]float32{float32(math.NaN())}, depth*width)}
}

// row is the one that is given up k rows from now.
func (d *delayLine) row(k int) []float32 { return d.ring[(d.oldest+k)%d.depth*d.width:][:d.width] }

// widen writes each row of in to wide, followed by the row that came depth rows before it.
func (d *delayLine) widen(wide, in []float32) {
	n := d.width
	for at := 0; at < len(in); at += n {
		row := in[at:][:n]
		copy(wide[2*at:], row)
		copy(wide[2*at+n:], d.row(0))
		copy(d.row(0), row)
		d.oldest = (d.oldest + 1) % d.depth
	}
}
