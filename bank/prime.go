package bank

import (
	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/engine/pool"
)

// primeRepair shows the arbiters of a Clean bank the calibration window. They then know each channel's range,
// quantum and sharp waves from the first row on.
func (b *Bank) primeRepair(window []float32) error {
	if b.config.Job != Clean || b.spec.Outputs == nil {
		return nil
	}
	const filtersPerJob = 64
	var states []arbiter.Repair
	first := 0
	threads := pool.New(b.config.threads(), func(_, job int) {
		from := job * filtersPerJob
		b.prime(states[from:min(from+filtersPerJob, len(states))], first+from, window, b.config.Channels)
	})
	defer threads.Close()
	return b.inBatches(b.everyFilter(), false, func(next *batch, filters []int) error {
		first, states = filters[0], make([]arbiter.Repair, len(filters))
		threads.Run((len(states) + filtersPerJob - 1) / filtersPerJob)
		if err := b.backend.Export(next.filters, next.states); err != nil {
			return err
		}
		for k := range states {
			next.states[k].Arbiter.Repair = states[k]
		}
		return b.backend.Import(next.filters, next.states)
	})
}

// prime runs the arbiters of the filters from first on. It predicts the median of the last three outputs.
// Channel c is column c mod width of the window.
func (b *Bank) prime(states []arbiter.Repair, first int, window []float32, width int) {
	filters, earlier := b.spec.Filters[first:][:len(states)], make([][2]float64, len(states))
	for row := window; len(row) > 0; row = row[width:] {
		for k := range states {
			s, f, e := &states[k], &filters[k], &earlier[k]
			if s.Age <= 1 {
				*e = [2]float64{s.Last, s.Last}
			}
			median := max(min(e[0], e[1]), min(max(e[0], e[1]), s.Last))
			*e = [2]float64{s.Last, e[0]}
			s.Step(float64(row[f.Target%width]), median, f.Threshold)
		}
	}
	for k := range states {
		states[k].Rewind(b.watch.Calibration(filters[k].Target).Centre)
	}
}
