package bank

import (
	"context"
	"math"

	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/stage/twosided"
)

// cleanOffline cleans the channels, and gives each filter the result for its target.
func (b *Bank) cleanOffline(ctx context.Context, source Source, write func(Block) error) error {
	options := twosided.Options{Channels: b.config.Channels, Thresholds: make([]float64, b.config.Channels)}
	for c := range options.Thresholds {
		options.Thresholds[c] = math.Inf(1)
	}
	for _, w := range b.wires {
		options.Thresholds[w.Target] = min(options.Thresholds[w.Target], b.recipes[w.Recipe].threshold())
	}

	jobs := min(4*b.config.threads(), options.Channels)
	var work func(from, to int)
	threads := pool.New(b.config.threads(), func(_, job int) { work(job*options.Channels/jobs, (job+1)*options.Channels/jobs) })
	defer threads.Close()
	options.Share = func(_ int, share func(from, to int)) {
		work = share
		threads.Run(jobs)
	}

	results := rerun{Bank: b}
	return twosided.Clean(ctx, twoSidedSource{b, source}, options, func(r twosided.Result) error {
		block := results.withResults(Block{In: r.In, Lengths: r.Lengths})
		b.copyTargets(block.Out, r.Out)
		b.copyTargets(block.Scores, r.Scores)
		return write(block)
	})
}

type twoSidedSource struct {
	bank *Bank
	Source
}

func (s twoSidedSource) Read() (twosided.Block, error) {
	block, err := s.bank.read(s.Source)
	return twosided.Block{In: block.In, Lengths: block.Lengths}, err
}
