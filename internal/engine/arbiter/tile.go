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

func (t *tile) load(plans []Plan, r *Rows, firstOutput, firstRow int) {
	t.firstOutput, t.firstRow, t.outputs = firstOutput, firstRow, len(plans)
	t.rows = min(tileRows, r.Count-firstRow)
	clear(t.done[:])
	whole := sideBySide(plans)
	for i := range t.rows {
		row, to := firstRow+i, &t.data[i]
		in, values := r.In[row*r.Channels:], r.From.Values[row*r.From.Width:]
		if whole {
			*to = tileRow{[tileOutputs]float32(in[plans[0].Target:]), [tileOutputs]float32(values[plans[0].First:])}
		} else {
			for k := range plans {
				to.samples[k], to.values[k] = in[plans[k].Target], values[plans[k].First]
			}
		}
		if r.From.Width != r.To.Width {
			copyFirst(r.To.Scores, r.From.Scores, row, firstOutput, plans, r)
			copyFirst(r.To.Deviations, r.From.Deviations, row, firstOutput, plans, r)
		}
	}
}

// sideBySide reports whether the plans fill a tile's width with consecutive channels and filters.
func sideBySide(plans []Plan) bool {
	for k, plan := range plans {
		if plan.Target != plans[0].Target+int32(k) || plan.First != plans[0].First+int32(k) {
			return false
		}
	}
	return len(plans) == tileOutputs
}

func (t *tile) store(r *Rows) {
	for i := range t.rows {
		copy(r.To.Values[(t.firstRow+i)*r.To.Width+t.firstOutput:][:t.outputs], t.data[i].values[:])
	}
}

// copyFirst gives each output the value of its first filter, in one row.
func copyFirst(to, from []float32, row, firstOutput int, plans []Plan, r *Rows) {
	if to == nil {
		return
	}
	for k := range plans {
		to[row*r.To.Width+firstOutput+k] = from[row*r.From.Width+int(plans[k].First)]
	}
}
