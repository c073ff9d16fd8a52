package job

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/report"
	"github.com/rffbank/rffbank/internal/signalfile"
	"github.com/rffbank/rffbank/internal/summary"
)

// Classify is Run for a Classifier.
func Classify(ctx context.Context, t Classifier, o *Options, console *Console) error {
	console.YieldOutput(o.Output)
	if err := o.CheckDestinations(t.Report); err != nil {
		return err
	}
	r, config, err := t.Open(ctx, o)
	if err != nil {
		return err
	}
	defer r.Close()
	m, err := o.Start(config, r, console)
	if err != nil {
		return err
	}
	defer m.Close()

	labels, write := labelsOf(&m.Config), o.Write
	if write.Names = labels.names; !t.Scores {
		write.Classes = labels.classes
	}
	writer, err := signalfile.Create(o.Output, r, write)
	if err != nil {
		return err
	}
	defer writer.Abort()

	scorer, targets := summary.NewClassScorer(labels.names, labels.classes), newColumns(labels.channels, m.Config.Channels)
	pipeline := o.Pipeline(r, m, func(c *Chunk) error {
		if scorer.Add(targets.of(c.In), c.Out); !t.Scores {
			for i, score := range c.Out {
				c.Out[i] = float32(summary.ClassOf(score))
			}
		}
		return writer.Write(c.Block, c.Out)
	})
	pipeline.Prepare = PrepareLabels(r, labels.channels)
	flow, err := pipeline.Run(ctx, console)
	if err != nil {
		return err
	}

	written, err := writer.Commit()
	if err != nil {
		return err
	}
	console.Warn(written.Warnings()...)
	score := scorer.Summary()
	err = writeReport(t.Report, func(w io.Writer) error {
		return report.WriteClassification(w, score, report.Run{Title: o.inputTitle(), Settings: listSettings(m)})
	})
	if err = m.saveAfter(err); err != nil {
		return err
	}
	return conclude(console, classified{o.Outcome(m, flow, written, console), t.Report, score}, flow.Interrupted, flow.Rows)
}

// PrepareLabels returns the Prepare of a pipeline that classifies. It turns the targets' codes into ±1,
// or into NaN where they are not read as labels.
func PrepareLabels(r *signalfile.Reader, targets []int) func(b *signalfile.Block, in []float32) error {
	channels := r.Info().Channels
	return func(b *signalfile.Block, in []float32) error {
		err := padWithMissing(b, in)
		for row := range slices.Chunk(in, len(in)/b.Rows) {
			for _, c := range targets {
				if row[c] = 2*row[c] - 1; c < len(channels) && channels[c].Classes == nil {
					row[c] = float32(math.NaN())
				}
			}
		}
		return err
	}
}

// classified is what Classify prints.
type classified struct {
	Outcome
	Report string `json:"report,omitempty"`
	summary.Classification
}

func (c classified) String() string { return c.Table() + "\n" + c.Footer(c.Report) }
