package main

import (
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/internal/engine/leak"
	"github.com/rffbank/rffbank/internal/engine/scalar"
	"github.com/rffbank/rffbank/kernels/internal/timing"
)

// cancelPlan has the sizes that cancelPresets in package bank gives for one reference.
func cancelPlan() *leak.Plan {
	var bases []leak.Basis
	var candidates []leak.Candidate
	for _, b := range []struct{ cosines, lags, candidates int }{{55, 8, 1}, {0, 8, 5}, {22, 1, 1}, {22, 1, 1}, {0, 1, 4}} {
		for range b.candidates {
			candidates = append(candidates, leak.Candidate{Basis: len(bases)})
		}
		bases = append(bases, leak.Basis{Taps: backend.FromInputs(1, b.lags), Map: backend.FeatureMap{Phase: make([]float64, b.cosines)}})
	}
	return leak.NewPlan(1, bases, candidates)
}

// runTrips gives the trips of each loop within a run of targets.cuh, in the order of their ends. Every candidate is
// taken to have a share, and the mean number of fetches, rounded up.
func runTrips(p *leak.Plan) []int {
	candidates, fetches := len(p.Candidates), 0
	for _, span := range p.Spans {
		fetches += scalar.CeilDiv(span.Count, launch.FetchedTogether)
	}
	own, all, standings := scalar.CeilDiv(fetches, candidates), scalar.CeilDiv(p.Features, launch.FetchedTogether), candidates+1
	return []int{
		all, leak.RunRows, // subtract
		own, own, candidates, // teach
		all,                                                     // mixed
		candidates, standings, standings, candidates, standings, // lose
		candidates, candidates, standings, standings, // reshare
		p.Features, own, candidates, // remix
		all, all, // mixed
	}
}

// cancelJob follows targetShard in package gpu.
func (m *model) cancelJob(c card) (p profile, err error) {
	plan, kernel := cancelPlan(), m.kernel(launch.TargetsKernel)
	path, err := kernel.LoopPath(runTrips(plan))
	if err != nil {
		return p, err
	}
	warps := c.residentWarps(launch.TargetThreads, launch.TargetsSharedBytes(len(plan.Candidates)), kernel.Registers)
	result, err := timing.Run(path, warps, c.Assumptions)
	if err != nil {
		return p, err
	}
	const runs = blockRows / leak.RunRows
	waves := scalar.CeilDiv(outputs/launch.TargetThreads, warps*c.multiprocessors)
	p.steps = float64(runs*waves) * result.Cycles / c.hertz
	// In each run, a target's numbers are read up to three times and written once.
	p.state = runs * outputs * 4 * 4 * float64(plan.TargetNumbers()) / c.memory

	// A tile has two copies, a launch and four calls on events.
	tiles := scalar.CeilDiv(runs, scalar.CeilDiv(launch.TileSteps, outputs*leak.RunRows))
	p.overlap(c, p.total(), tiles, 7, blockRows*outputs+runs*plan.RunLength, blockRows*outputs)
	return p, nil
}
