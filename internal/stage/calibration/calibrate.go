package calibration

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/pool"
)

// Calibrate sets the units of channel c from column c mod width of a block.
func (w *Watch) Calibrate(block []float32, width int) {
	// A job gathers this many columns, a few cache lines of each row.
	const tile = 32
	rows, jobs := len(block)/width, (width+tile-1)/tile
	type buffers struct {
		columns []float32
		estimator
	}
	workers := make([]buffers, min(w.threads, jobs))
	for i := range workers {
		workers[i].columns = make([]float32, min(tile, width)*rows)
	}
	threads := pool.New(len(workers), func(worker, job int) {
		own, first := &workers[worker], job*tile
		n := min(tile, width-first)
		for t := range rows {
			copy(own.columns[t*n:][:n], block[t*width+first:])
		}
		for k := range n {
			ch := own.firstUnits(own.columns[:rows*n], n, k)
			for c := first + k; c < w.width; c += width {
				if w.channel(c).Stage != Unwatched {
					*w.channel(c) = ch
				}
			}
		}
	})
	defer threads.Close()
	threads.Run(jobs)
	for _, s := range w.stripes {
		s.stale = true
	}
}

// Restart makes channel c a new one. Unless the window is empty, it takes its units from that, as in Calibrate.
func (w *Watch) Restart(c int, window []float32) {
	fresh := Snapshot{Channel: *w.channel(c)}
	if fresh.Stage != Unwatched {
		fresh.Channel = w.stripes[c/stripeWidth].firstUnits(window, 1, 0)
	}
	for k := range fresh.Probes {
		fresh.Probes[k] = float32(math.NaN())
	}
	w.Import(c, fresh)
}

// firstUnits returns a channel whose first samples are one column of a block.
func (e *estimator) firstUnits(block []float32, width, column int) Channel {
	if e.take(block, width, column) == 0 {
		return Channel{Stage: Unseen}
	}
	units := e.estimate()
	if units.Scale == 0 {
		return Channel{Calibration: units, Stage: Rough, First: units.Centre}
	}
	return Channel{Calibration: units, Stage: Settled}
}
