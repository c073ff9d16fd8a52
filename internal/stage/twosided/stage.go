package twosided

import (
	"context"

	"github.com/rffbank/rffbank/internal/engine/pool"
	"github.com/rffbank/rffbank/internal/stage"
)

// Offline returns the pass that cleans the channels of another, and gives each filter the result for its target.
// It keeps nothing from one recording to the next. thresholds is as in Options.
func Offline(earlier stage.Pass, thresholds []float64, targets []int, threads int) stage.Pass {
	return func(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
		channels := len(thresholds)
		jobs := min(4*threads, channels)
		var work func(from, to int)
		workers := pool.New(threads, func(_, job int) { work(job*channels/jobs, (job+1)*channels/jobs) })
		defer workers.Close()
		options := Options{Channels: channels, Thresholds: thresholds, Share: func(_ int, share func(from, to int)) {
			work = share
			workers.Run(jobs)
		}}

		source := func(use func(Block) error) error {
			return earlier(ctx, rows, func(f *stage.Frame) error { return use(Block{In: f.In, Lengths: f.Lengths}) })
		}
		var f stage.Frame
		return Clean(ctx, source, options, func(r Result) error {
			f.In, f.Lengths = r.In, r.Lengths
			f.Begin(channels)
			f.Out, f.Scores = stage.Resized(f.Out, f.Rows()*len(targets)), stage.Resized(f.Scores, f.Rows()*len(targets))
			stage.CopyColumns(f.Out, r.Out, channels, targets)
			stage.CopyColumns(f.Scores, r.Scores, channels, targets)
			return visit(&f)
		})
	}
}
