package arbiter

// An output's samples lie a whole row of the block apart, so each is a cache miss. Copied a tile at a time in
// a tight loop, the misses overlap. Each arbiter then goes down its own column, where its branches repeat.
const (
	tileOutputs = 16
	tileRows    = 64
)

// tile is a copy of some rows of some consecutive outputs.
type tile struct {
	firstOutput, firstRow int
	outputs, rows         int
	// done counts the rows of each output that have been through its arbiter.
	done [tileOutputs]int
	data [tileRows]tileRow
}

type tileRow struct {
	samples [tileOutputs]float32
	// values come in as those of each output's first filter, and leave as the outputs'.
	values [tileOutputs]float32
}

func (t *tile) load(seats []Seat, r *Rows, firstOutput, firstRow int) {
	t.firstOutput, t.firstRow, t.outputs = firstOutput, firstRow, len(seats)
	t.rows = min(tileRows, r.Count-firstRow)
	clear(t.done[:])
	whole := sideBySide(seats)
	for i := range t.rows {
		row, to := firstRow+i, &t.data[i]
		in, values := r.In[row*r.Channels:], r.From.Values[row*r.From.Width:]
		if whole {
			*to = tileRow{[tileOutputs]float32(in[seats[0].Target:]), [tileOutputs]float32(values[seats[0].First:])}
		} else {
			for k := range seats {
				to.samples[k], to.values[k] = in[seats[k].Target], values[seats[k].First]
			}
		}
		if r.From.Width != r.To.Width {
			copyFirst(r.To.Scores, r.From.Scores, row, firstOutput, seats, r)
			copyFirst(r.To.Deviations, r.From.Deviations, row, firstOutput, seats, r)
		}
	}
}

// sideBySide reports whether the seats fill a tile's width with consecutive channels and filters.
func sideBySide(seats []Seat) bool {
	for k, seat := range seats {
		if seat.Target != seats[0].Target+int32(k) || seat.First != seats[0].First+int32(k) {
			return false
		}
	}
	return len(seats) == tileOutputs
}

func (t *tile) store(r *Rows) {
	for i := range t.rows {
		copy(r.To.Values[(t.firstRow+i)*r.To.Width+t.firstOutput:][:t.outputs], t.data[i].values[:])
	}
}

// copyFirst gives each output the value of its first filter, in one row.
func copyFirst(to, from []float32, row, firstOutput int, seats []Seat, r *Rows) {
	if to == nil {
		return
	}
	for k := range seats {
		to[row*r.To.Width+firstOutput+k] = from[row*r.From.Width+int(seats[k].First)]
	}
}
