package job

import (
	"io"

	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/internal/score/report"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/recording"
)

// labelSink is the sink of Classify.
type labelSink struct {
	run     *run
	writer  *recording.Writer
	scorer  *summary.ClassScorer
	targets columns
}

func newLabelSink(r *run) (sink, error) {
	labels, write := checkpoint.LabelsOf(&r.model.config), r.options.Write
	write.Names = labels.Names
	if !r.task.Scores {
		write.Classes = labels.Classes
	}
	writer, err := recording.Create(r.options.Output, r.input.Reader, write)
	if err != nil {
		return nil, err
	}
	return &labelSink{
		run: r, writer: writer, scorer: summary.NewClassScorer(labels.Names, labels.Classes),
		targets: newColumns(labels.Channels, r.model.config.Channels),
	}, nil
}

func (s *labelSink) consume(c *pipeline.Chunk) error {
	s.scorer.Add(s.targets.of(c.In), c.Out)
	if !s.run.task.Scores {
		for i, score := range c.Out {
			c.Out[i] = float32(summary.ClassOf(score))
		}
	}
	return s.writer.Write(c.Block, c.Out)
}

func (s *labelSink) commit() (recording.Report, error) { return s.writer.Commit() }

func (s *labelSink) abort() { s.writer.Abort() }

func (s *labelSink) score(result *Result) error {
	result.Classification = s.scorer.Summary()
	return writeReport(s.run.task.Report, func(w io.Writer) error {
		return report.WriteClassification(w, result.Classification, s.run.reportHeading())
	})
}

// remember has nothing to do, since the classes are in the bank's names from the start.
func (*labelSink) remember() error { return nil }
