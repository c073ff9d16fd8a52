package filters

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// primeRepair shows arbiters that repair the calibration window. They then know each channel's range,
// quantum and sharp waves from the first row on.
func (s *Stage) primeRepair(window []float32) error {
	if !s.repairs {
		return nil
	}
	const filtersPerJob = 64
	var states []arbiter.Repair
	first := 0
	threads := pool.New(s.Threads, func(_, job int) {
		from := job * filtersPerJob
		s.prime(states[from:min(from+filtersPerJob, len(states))], first+from, window, s.Channels)
	})
	defer threads.Close()
	return s.inBatches(s.All(), false, func(next *batch, filters []int) error {
		first, states = filters[0], make([]arbiter.Repair, len(filters))
		threads.Run((len(states) + filtersPerJob - 1) / filtersPerJob)
		if err := s.backend.Export(next.filters, next.states); err != nil {
			return err
		}
		for k := range states {
			next.states[k].Arbiter.Repair = states[k]
		}
		return s.backend.Import(next.filters, next.states)
	})
}

// prime runs the arbiters of the filters from first on. It predicts the median of the last three outputs.
// Channel c is column c mod width of the window.
func (s *Stage) prime(states []arbiter.Repair, first int, window []float32, width int) {
	filters, earlier := s.Spec.Filters[first:][:len(states)], make([][2]float64, len(states))
	for row := window; len(row) > 0; row = row[width:] {
		for k := range states {
			repair, f, e := &states[k], &filters[k], &earlier[k]
			if repair.Age <= 1 {
				*e = [2]float64{repair.Last, repair.Last}
			}
			median := max(min(e[0], e[1]), min(max(e[0], e[1]), repair.Last))
			*e = [2]float64{repair.Last, e[0]}
			repair.Step(float64(row[f.Target%width]), median, f.Threshold)
		}
	}
	for k := range states {
		if low, high := recurringRange(window, width, filters[k].Target%width); low <= high {
			// A wave that was taken for an impulse has not widened the range, and so would be taken for one again.
			states[k].Low, states[k].High = min(states[k].Low, low), max(states[k].High, high)
		}
		states[k].Rewind(s.watch.Calibration(filters[k].Target).Centre)
	}
}

// recurringRange returns the range that two samples in a row of a column reach again and again. It is empty if there are too few.
func recurringRange(window []float32, width, column int) (low, high float64) {
	rows := len(window) / width
	var lows, highs []float64
	for block := range robust.ScaleBlocks {
		low, high = math.Inf(1), math.Inf(-1)
		for row := max(block*rows/robust.ScaleBlocks, 1); row < (block+1)*rows/robust.ScaleBlocks; row++ {
			if a, b := float64(window[(row-1)*width+column]), float64(window[row*width+column]); a-a == b-b {
				low, high = min(low, max(a, b)), max(high, min(a, b))
			}
		}
		lows, highs = append(lows, low), append(highs, high)
	}
	slices.Sort(lows)
	slices.Sort(highs)
	return lows[robust.Recurrences-1], highs[len(highs)-robust.Recurrences]
}
