package filters

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
)

// Candidates earn their shares by predicting one row. With feedback, the best at that may be unstable once it reads its
// own output, as where a system saturates. So an offline run ends by simulating the recording with each candidate.

const (
	// asTrained stands for the shares that training left.
	asTrained = -1
	// A candidate replaces those if its simulation has under this share of their error, which is 3 dB less.
	simulationLead = 0.7
)

// chooseBySimulation gives each filter with feedback to the candidate that simulates the recording best, if that is
// clearly better. Regrets stay as they are, so further learning goes back to the best predictor.
func (s *Stage) chooseBySimulation(ctx context.Context, recording stage.Pass) error {
	filters := slices.DeleteFunc(s.All(), func(i int) bool { return !s.Filters[i].Simulated })
	if len(filters) == 0 {
		return nil
	}
	// A free run moves the delay lines, so a copy of the stage makes them.
	twin, err := s.clone()
	if err != nil {
		return err
	}
	defer twin.Close()

	toBeat, err := twin.simulate(ctx, recording)
	if err != nil {
		return err
	}
	best, candidates := slices.Repeat([]int{asTrained}, len(s.Filters)), 0
	for _, i := range filters {
		toBeat[i] *= simulationLead
		candidates = max(candidates, s.Filters[i].Count)
	}
	for k := range candidates {
		if err := twin.favour(filters, func(int) int { return k }); err != nil {
			return err
		}
		misses, err := twin.simulate(ctx, recording)
		if err != nil {
			return err
		}
		for _, i := range filters {
			if k < s.Filters[i].Count && misses[i] < toBeat[i] {
				best[i], toBeat[i] = k, misses[i]
			}
		}
	}
	filters = slices.DeleteFunc(filters, func(i int) bool { return best[i] == asTrained })
	return s.favour(filters, func(i int) int { return best[i] })
}

// favour gives all of each listed filter's output to one of its candidates.
func (s *Stage) favour(filters []int, candidate func(filter int) int) error {
	return s.change(filters, func(i int, states []backend.State) {
		for k := range states {
			standing := &states[k].Arbiter.Standing
			standing.Share, standing.Due = 0, 0
			if k == candidate(i) {
				standing.Share, standing.Due = 1, 1
			}
		}
	})
}

// clone returns a stage with the same states, for frozen steps.
func (s *Stage) clone() (*Stage, error) {
	twin, err := New(s.Plan)
	if err != nil {
		return nil, err
	}
	copy(twin.delayed.ring, s.delayed.ring)
	twin.delayed.oldest = s.delayed.oldest
	err = s.inBatches(s.All(), true, func(next *batch, _ []int) error {
		return cmp.Or(s.backend.Export(next.filters, next.states), twin.backend.Import(next.filters, next.states))
	})
	if err != nil {
		return nil, errors.Join(err, twin.Close())
	}
	return twin, nil
}

// simulate runs free over the recording, and returns the sum of each filter's absolute errors.
func (s *Stage) simulate(ctx context.Context, recording stage.Pass) ([]float64, error) {
	misses := make([]float64, len(s.Filters))
	free := recording.Then(func(f *stage.Frame) error {
		f.FreeRun = true
		return nil
	})
	err := s.pass(ctx, free, stage.AllRows, func(f *stage.Frame) error {
		targets := f.Input()
		for at, estimate := range f.Out {
			row, i := at/len(s.Filters), at%len(s.Filters)
			miss := math.Abs(float64(estimate) - float64(targets[row*s.Spec.Channels+s.TargetColumn(i)]))
			// A missing target or an idle row counts for nothing.
			if miss <= math.MaxFloat64 {
				misses[i] += miss
			}
		}
		return nil
	})
	return misses, err
}
