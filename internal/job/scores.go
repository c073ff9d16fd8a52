package job

import (
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/score/damage"
	"github.com/rffbank/rffbank/internal/score/report"
	"github.com/rffbank/rffbank/internal/score/summary"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/recording"
)

// scores measure a job on fixed channels as it runs.
type scores interface {
	add(f *stage.Frame, from *recording.Block) error
	describe(*Result) error
	// writeReport follows describe.
	writeReport(io.Writer, report.Run) error
}

// startScores waits until scores are first wanted, since a stepper never wants them.
func (m *channelModel) startScores() (err error) {
	switch {
	case m.scores != nil:
	case m.runner.spec.Job == Classify:
		labels := checkpoint.LabelsOf(&m.config)
		m.scores = &classScores{ClassScorer: summary.NewClassScorer(labels.Names, labels.Classes), targets: m.targetColumns()}
	default:
		m.scores, err = newSignalScores(m)
	}
	return err
}

func (m *channelModel) targetColumns() columns { return newColumns(m.targets, m.runner.input.width()) }

type classScores struct {
	*summary.ClassScorer
	targets columns
}

func (s *classScores) add(f *stage.Frame, _ *recording.Block) error {
	s.Add(s.targets.of(f.In), f.Out)
	return nil
}

func (s *classScores) describe(result *Result) error {
	result.Classification = s.Summary()
	return nil
}

func (s *classScores) writeReport(w io.Writer, heading report.Run) error {
	return report.WriteClassification(w, s.Summary(), heading)
}

// signalScores are those of the jobs whose output is a signal.
type signalScores struct {
	model *channelModel
	// scorer is a summary.Scorer, or with a report the page.
	scorer interface {
		Add(in, out []float32) error
		MarkPassed(channel int, as summary.Status)
		Summary(restarts []summary.Restarts) summary.Summary
	}
	page    *report.Collector
	targets columns
	// waiting holds the last Delay rows of targets, which the output has yet to answer.
	waiting []float32
	present presentRows
	// damage is nil unless the bank is an array. found is nil, or hears of each of its stretches.
	damage *damage.Log
	found  func(damage.Stretch) error

	// describe leaves these for the report.
	restarts []summary.Restarts
	array    *summary.Array
}

func newSignalScores(m *channelModel) (_ *signalScores, err error) {
	r, input := m.runner, m.runner.input.Info()
	config := report.Config{Config: summary.Config{Job: r.spec.Job, Names: m.names, Horizon: m.config.Horizon}, SampleRate: input.Rate}
	for _, channel := range pick.At(input.Channels, r.input.wiring.targets) {
		config.Units = append(config.Units, channel.Unit)
		if input.Long {
			config.Lengths = append(config.Lengths, int(channel.Length))
		}
	}
	s := &signalScores{model: m, targets: m.targetColumns(), waiting: slices.Repeat([]float32{float32(math.NaN())}, m.config.Delay*m.width())}
	if m.config.RepairsArray() {
		s.startDamageLog()
	}
	if r.spec.Report == "" {
		s.scorer, err = summary.New(config.Config)
		return s, err
	}
	s.page, err = report.New(config)
	s.scorer = s.page
	return s, err
}

func (s *signalScores) startDamageLog() {
	s.damage = damage.NewLog(s.model.width(), func(d damage.Stretch) error {
		if s.found == nil {
			return nil
		}
		return s.found(d)
	})
	if s.model.runner.spec.Report != "" {
		s.damage.Illustrate()
	}
}

func (s *signalScores) add(f *stage.Frame, from *recording.Block) error {
	var time func(row, column int) string
	if from != nil {
		time = from.Time
		if r := s.model.runner; r.spec.Job == Clean && lacksRows(f, from) {
			s.present.take(f, from, r.input.Info().Long)
			f, time = &s.present.Frame, func(row, column int) string { return from.Time(s.present.steps[row], column) }
		}
	}
	targets := s.targets.of(f.In)
	if s.damage != nil && f.Damage != nil {
		if first := s.damage.Rows(); time == nil {
			time = func(row, _ int) string { return strconv.FormatInt(first+int64(row), 10) }
		}
		if err := s.damage.Add(f, time); err != nil {
			return err
		}
	}
	if len(s.waiting) == 0 {
		return s.scorer.Add(targets, f.Out)
	}
	queue := append(s.waiting, targets...) //nolint:gocritic // The rest of it goes back to waiting below.
	err := s.scorer.Add(queue[:len(f.Out)], f.Out)
	s.waiting = queue[:copy(queue, queue[len(f.Out):])]
	return err
}

func (s *signalScores) describe(result *Result) (err error) {
	m := s.model
	if result.Triggers, err = m.listTriggers(); err != nil {
		return err
	}
	for _, t := range result.Triggers {
		if t.By == ByType {
			s.scorer.MarkPassed(t.Index, summary.Auxiliary)
		} else if t.UntilRow == nil {
			s.scorer.MarkPassed(t.Index, summary.Trigger)
		}
	}
	if result.Chosen, err = m.listChosen(result.Triggers); err != nil {
		return err
	}
	health, err := m.Health()
	if err != nil {
		return err
	}
	s.restarts = make([]summary.Restarts, m.width())
	for i := range s.restarts {
		s.restarts[i] = summary.Restarts(health[i])
	}
	if s.damage != nil {
		isolated, err := m.Isolated()
		if err != nil {
			return err
		}
		s.array = s.damage.Totals(m.names, slices.DeleteFunc(isolated, func(c int) bool { return c >= m.width() }))
	}
	result.Summary = s.scorer.Summary(s.restarts)
	result.Summary.Array = s.array
	return nil
}

func (s *signalScores) writeReport(w io.Writer, heading report.Run) error {
	heading.Restarts, heading.Array, heading.Damage = s.restarts, s.array, s.damage
	return s.page.WriteHTML(w, heading)
}
