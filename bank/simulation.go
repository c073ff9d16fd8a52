package bank

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Candidates earn their shares by predicting one row. With feedback, the best at that may be unstable once it reads its
// own output, as where a system saturates. So an offline run ends by simulating the recording with each candidate.

const (
	// asTrained stands for the shares that training left.
	asTrained = -1
	// A candidate replaces those if its simulation has under this share of their error, which is 3 dB less.
	simulationLead = 0.7
)

// hasFeedbackCandidates reports whether a filter's candidates can be judged by simulation.
func (b *Bank) hasFeedbackCandidates(filter int) bool {
	r := &b.recipes[b.wires[filter].Recipe]
	return r.Feedback > 0 && r.chooses()
}

// chooseBySimulation gives each filter with feedback to the candidate that simulates the recording best, if that is
// clearly better. Regrets stay as they are, so further learning goes back to the best predictor.
func (b *Bank) chooseBySimulation(ctx context.Context, source Source) error {
	filters := slices.DeleteFunc(b.everyFilter(), func(i int) bool { return !b.hasFeedbackCandidates(i) })
	if len(filters) == 0 {
		return nil
	}
	// A free run moves the delay lines, so a copy of the bank makes them.
	var checkpoint bytes.Buffer
	if err := b.encode(&checkpoint); err != nil {
		return err
	}
	twin, err := Load(&checkpoint, LoadOptions{Runtime: b.config.Runtime})
	if err != nil {
		return err
	}
	defer twin.Close()
	trial := &rerun{Bank: twin, source: source}

	toBeat, err := trial.simulate(ctx)
	if err != nil {
		return err
	}
	best, candidates := slices.Repeat([]int{asTrained}, len(b.wires)), 0
	for _, i := range filters {
		toBeat[i] *= simulationLead
		candidates = max(candidates, b.outputs[i].Count)
	}
	for k := range candidates {
		if err := twin.favour(filters, func(int) int { return k }); err != nil {
			return err
		}
		misses, err := trial.simulate(ctx)
		if err != nil {
			return err
		}
		for _, i := range filters {
			if k < b.outputs[i].Count && misses[i] < toBeat[i] {
				best[i], toBeat[i] = k, misses[i]
			}
		}
	}
	filters = slices.DeleteFunc(filters, func(i int) bool { return best[i] == asTrained })
	return b.favour(filters, func(i int) int { return best[i] })
}

// favour gives all of each listed filter's output to one of its candidates.
func (b *Bank) favour(filters []int, candidate func(filter int) int) error {
	return b.changeEachOf(filters, func(i int, states []backend.State) {
		for k := range states {
			s := &states[k].Arbiter.Standing
			s.Share, s.Due = 0, 0
			if k == candidate(i) {
				s.Share, s.Due = 1, 1
			}
		}
	})
}

// simulate runs free over the recording, and returns the sum of each filter's absolute errors.
func (r *rerun) simulate(ctx context.Context) ([]float64, error) {
	misses, first := make([]float64, len(r.wires)), true
	// With a Delay, an estimate is of an earlier row's target.
	line := newDelayLine(r.config.Channels, r.config.Delay)
	var wide []float32
	err := r.eachBlock(r.source, math.MaxInt64, func(block Block) error {
		if first {
			first = false
			if err := r.fillLines(ctx, block); err != nil {
				return err
			}
		}
		block = r.withResults(block)
		block.FreeRun = true
		targets, width, delayed := block.In, r.config.Channels, 0
		if r.config.Delay > 0 {
			wide = slices.Grow(wide[:0], 2*len(block.In))[:2*len(block.In)]
			line.widen(wide, block.In)
			targets, width, delayed = wide, 2*width, width
		}
		if err := r.stepBlock(ctx, block); err != nil {
			return err
		}
		for at, estimate := range block.Out {
			row, i := at/len(r.wires), at%len(r.wires)
			miss := math.Abs(float64(estimate) - float64(targets[row*width+delayed+r.wires[i].Target]))
			// A missing target or an idle row counts for nothing.
			if miss <= math.MaxFloat64 {
				misses[i] += miss
			}
		}
		return nil
	})
	return misses, err
}
