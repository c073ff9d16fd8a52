package job

import (
	"bufio"
	"io"
	"math"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/pick"
	"github.com/rffbank/rffbank/internal/score/damage"
	"github.com/rffbank/rffbank/internal/score/report"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/recording"
)

// scorer is a summary.Scorer or a report.Collector.
type scorer interface {
	Add(in, out []float32) error
	MarkTrigger(channel int)
	Summary(restarts []summary.Restarts) summary.Summary
}

// score measures a job as it runs, and writes its report if one is wanted.
type score struct {
	scorer
	page     *report.Collector // nil without a report
	pagePath string
	channels int
	// waiting holds the last Delay rows of targets, which the output has yet to answer.
	waiting []float32
	// These are nil unless the bank is an array.
	array  *summary.Array
	damage *damage.Log
}

func newScore(t Task, input recording.Info, c bank.Config, targets []int) (_ *score, err error) {
	config := report.Config{
		Config:     summary.Config{Job: summary.Job(t.Job), Names: pick.At(c.Names, targets), Horizon: c.Horizon},
		SampleRate: input.Rate,
	}
	if slices.Max(targets) < len(input.Channels) {
		for _, channel := range pick.At(input.Channels, targets) {
			config.Units = append(config.Units, channel.Unit)
			if input.Long {
				config.Lengths = append(config.Lengths, int(channel.Length))
			}
		}
	}
	s := &score{pagePath: t.Report, channels: len(targets), waiting: slices.Repeat([]float32{float32(math.NaN())}, c.Delay*len(targets))}
	if t.Report == "" {
		s.scorer, err = summary.New(config.Config)
		return s, err
	}
	s.page, err = report.New(config)
	s.scorer = s.page
	return s, err
}

func (s *score) add(targets, out []float32) error {
	if len(s.waiting) == 0 {
		return s.Add(targets, out)
	}
	queue := append(s.waiting, targets...) //nolint:gocritic // The rest of it goes back to waiting below.
	err := s.Add(queue[:len(out)], out)
	s.waiting = queue[:copy(queue, queue[len(out):])]
	return err
}

// finish returns the summary, after writing the report.
func (s *score) finish(m *model, triggers []Trigger, heading func() report.Run) (summary.Summary, error) {
	for _, t := range triggers {
		if t.UntilRow == nil {
			s.MarkTrigger(t.Index)
		}
	}
	health, err := m.Health()
	if err != nil {
		return summary.Summary{}, err
	}
	restarts := make([]summary.Restarts, s.channels)
	for i := range restarts {
		restarts[i] = summary.Restarts(health[i])
	}
	err = writeReport(s.pagePath, func(w io.Writer) error {
		run := heading()
		run.Restarts, run.Array, run.Damage = restarts, s.array, s.damage
		return s.page.WriteHTML(w, run)
	})
	sum := s.Summary(restarts)
	sum.Array = s.array
	return sum, err
}

// writeReport does nothing if path is empty.
func writeReport(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Abort()
	buffered := bufio.NewWriter(file)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Commit()
}
