package paper

import (
	"context"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

// Cost is the paper's Tables 1 and 2 for one algorithm, measured.
type Cost struct {
	Algorithm bank.Algorithm `json:"algorithm"`
	Points    []CostPoint    `json:"points"`
}

// CostPoint is what a filter costs once it has seen some samples.
type CostPoint struct {
	Samples int `json:"samples"`
	// Seconds is the mean time of its latest steps.
	Seconds float64 `json:"seconds_per_step"`
	// Bytes is the size of its checkpoint, which is all that it keeps.
	Bytes int `json:"bytes"`
}

const costHeading = "Tables 1 and 2: the cost of one filter against the samples seen"

// minCostSamples leaves a step to time at the first count.
const minCostSamples = 160

// costCounts are the numbers of samples at which the cost is measured.
func costCounts(most int) []int { return []int{most / 16, most / 8, most / 4, most / 2, most} }

// unsparsified are the filters of Tables 1 and 2. Those with a dictionary keep every sample.
func unsparsified(samples int) []bank.Settings {
	return []bank.Settings{
		{Algorithm: bank.KLMS, Features: samples},
		{Algorithm: bank.KRLS, Features: samples},
		// A wide kernel on the error keeps any sample from being dropped as an outlier.
		{Algorithm: bank.KRMC, Features: samples, Gamma: 100, Spacing: bank.Off, MinError: bank.Off},
		{Algorithm: bank.KCG, Features: samples},
		{Algorithm: bank.RFFCCG, Features: publishedKnee},
	}
}

// measureCosts runs each filter on the Mackey-Glass series. All run on the float64 reference, on one thread,
// so that they differ only in their algorithms.
func measureCosts(ctx context.Context, samples []int) (costs []Cost, err error) {
	most := samples[len(samples)-1]
	in := synth.Interleave(synth.MackeyGlass(most))
	for _, s := range unsparsified(most) {
		s.Lags = mackeyGlass().lags
		cost, err := measureCost(ctx, s, in, samples)
		if err != nil {
			return nil, err
		}
		costs = append(costs, cost)
	}
	return costs, nil
}

func measureCost(ctx context.Context, s bank.Settings, in []float32, samples []int) (Cost, error) {
	b, err := bank.New(bank.Config{Channels: 1, Textbook: true, Settings: s, Runtime: bank.Runtime{Backend: bank.Reference, Threads: 1}})
	if err != nil {
		return Cost{}, err
	}
	defer b.Close()
	cost, out, done := Cost{Algorithm: s.Algorithm}, make([]float32, len(in)), 0
	for _, n := range samples {
		timed := n / 10
		if err := b.Step(ctx, in[done:n-timed], out[done:n-timed]); err != nil {
			return Cost{}, err
		}
		start := time.Now()
		if err := b.Step(ctx, in[n-timed:n], out[n-timed:n]); err != nil {
			return Cost{}, err
		}
		// A coarse clock can see no time pass, which a logarithmic axis could not show.
		point := CostPoint{Samples: n, Seconds: max(time.Since(start), 1).Seconds() / float64(timed)}
		if err := b.Save(counter{&point.Bytes}); err != nil {
			return Cost{}, err
		}
		cost.Points, done = append(cost.Points, point), n
	}
	return cost, nil
}

// counter is a writer that only counts.
type counter struct{ bytes *int }

func (c counter) Write(p []byte) (int, error) {
	*c.bytes += len(p)
	return len(p), nil
}
