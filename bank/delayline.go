package bank

// delayLine delays each column of a stream by the same number of rows.
type delayLine struct {
	depth int
	// ring is depth × columns, and oldest is the row of it that each column gives up next.
	ring   []float32
	oldest []int
}

func newDelayLine(columns, depth int) delayLine {
	if depth == 0 {
		return delayLine{}
	}
	return delayLine{depth, make([]float32, depth*columns), make([]int, columns)}
}

// exchange delays one row in place. A column for which skip is true is left out.
func (d *delayLine) exchange(row []float32, skip func(column int) bool) {
	for c, at := range d.oldest {
		if skip != nil && skip(c) {
			continue
		}
		held := &d.ring[at*len(d.oldest)+c]
		row[c], *held = *held, row[c]
		if d.oldest[c]++; at+1 == d.depth {
			d.oldest[c] = 0
		}
	}
}

// at is the value that a column gives up k rows from now.
func (d *delayLine) at(column, k int) *float32 {
	return &d.ring[(d.oldest[column]+k)%d.depth*len(d.oldest)+column]
}

func (d *delayLine) fill(column int, v float32) {
	for k := range d.depth {
		*d.at(column, k) = v
	}
}
