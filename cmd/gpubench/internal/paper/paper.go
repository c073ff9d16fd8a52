// Package paper repeats the experiments of "The Cauchy Conjugate Gradient Algorithm with Random Fourier
// Features", and sets the results beside the published ones. docs/algorithms.md says where we differ from it.
//
// The Monte Carlo runs of an experiment are the filters of one bank.
package paper

import (
	"context"
	"fmt"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// MaxRuns keeps the dictionaries of all runs within a few gigabytes.
const MaxRuns = 1000

// Options say how to run the experiments.
type Options struct {
	// Runs is the number of Monte Carlo runs. The paper has 50.
	Runs int
	// Seed picks the noise and the random features of every run.
	Seed uint32
	// CostSamples is the most samples at which the costs of Tables 1 and 2 are measured.
	CostSamples int
	// Runtime is where the filters run, except that those with a dictionary are always on the CPU.
	bank.Runtime
	// Progress, if set, is told of each experiment as it starts.
	Progress func(title string)
}

// Results holds every table and sweep.
type Results struct {
	Runs int    `json:"runs"`
	Seed uint32 `json:"seed"`
	bank.Info
	// Simulated marks results from the simulated driver, whose times mean nothing.
	Simulated bool    `json:"simulated"`
	Tables    []Table `json:"tables"`
	Sweeps
	Costs []Cost `json:"costs"`
}

// Run does all the experiments.
func Run(ctx context.Context, o Options) (*Results, error) {
	if o.Runs < 1 || o.Runs > MaxRuns {
		return nil, fmt.Errorf("there must be from 1 to %d runs, not %d", MaxRuns, o.Runs)
	}
	if o.CostSamples < minCostSamples || o.CostSamples > backend.MaxCentres {
		return nil, fmt.Errorf("the costs need from %d to %d samples, not %d", minCostSamples, backend.MaxCentres, o.CostSamples)
	}
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	r := &Results{Runs: o.Runs, Seed: o.Seed}
	var err error
	if r.Sweeps, r.Info, err = sweep(ctx, o); err != nil {
		return nil, err
	}
	r.Simulated = strings.Contains(r.Detail, "simulated")
	for _, c := range comparisons() {
		o.Progress(c.heading())
		table, err := c.run(ctx, o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.heading(), err)
		}
		r.Tables = append(r.Tables, table)
	}
	o.Progress(costHeading)
	if r.Costs, err = measureCosts(ctx, costCounts(o.CostSamples)); err != nil {
		return nil, err
	}
	return r, nil
}
