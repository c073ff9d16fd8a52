package tune

import (
	"context"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// confirm holds the tuned filter of each target that has candidates against those, in the job itself. The search
// has compared only single filters, and a choice among many is often as good as the best of them.
func (s *search) confirm(ctx context.Context, job bank.Job, choices []Choice) error {
	var waiting []int
	for i, t := range s.targets {
		switch {
		case t.candidates == nil:
		case choices[i].Tuned:
			waiting = append(waiting, i)
		default:
			choices[i].Settings = *t.candidates
		}
	}
	for len(waiting) > 0 {
		batch := waiting[:min(len(waiting), s.batchFilters/2)]
		waiting = waiting[len(batch):]
		if err := s.confirmBatch(ctx, job, batch, choices); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) confirmBatch(ctx context.Context, job bank.Job, batch []int, choices []Choice) error {
	var runs []run
	for _, i := range batch {
		// Cancel keeps its arbiter, so that a tuned filter too can be set aside where it does harm.
		choices[i].Settings.Plain = job != bank.Cancel
		runs = append(runs, run{s.targets[i], *s.targets[i].candidates}, run{s.targets[i], choices[i].Settings})
	}
	c := s.config
	c.Job, c.Threads = job, s.workers
	outputs, err := s.outputs(ctx, c, runs)
	if err != nil {
		return err
	}
	for k, i := range batch {
		t := s.targets[i]
		errors := func(out []float32) []float32 {
			if job == bank.Cancel {
				return aboutMean(t, out)
			}
			return s.errors(t, out)
		}
		verdict := newEntry(point{}, errors(outputs[2*k])).judge(errors(outputs[2*k+1]))
		choices[i].Gain = verdict.gain
		if !(verdict.sure > leastConfirmed) {
			choices[i].Settings, choices[i].Gain = *t.candidates, 0
		}
	}
	return nil
}

// leastConfirmed is the gain, in decibels, for which the candidates are given up.
const leastConfirmed = 0.1

// aboutMean overwrites an output with its scored rows less their mean, and returns those.
func aboutMean(t *target, out []float32) []float32 {
	mean := 0.0
	for _, row := range t.rows {
		mean += float64(out[row]) / float64(len(t.rows))
	}
	for i, row := range t.rows {
		out[i] = scalar.Narrow(float64(out[row]) - mean)
	}
	return out[:len(t.rows)]
}
