package job

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/rffbank/rffbank/internal/fileio/sheet"
	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/internal/pick"
	"github.com/rffbank/rffbank/internal/score/damage"
	"github.com/rffbank/rffbank/recording"
)

// signalSink is the sink of the jobs whose output is a signal. It passes triggers through, writes, lists events and scores.
type signalSink struct {
	run      *run
	writer   *recording.Writer
	measures measureFiles
	events   *sheet.File // nil if not wanted
	damage   *damage.Log // nil unless the bank is an array
	runaways *runaways   // nil unless a model reads its own output
	scorer   *score
	bypass   bypass
	names    []string
	// targets and filters cut the bank's input and output down to the channels that are written.
	targets, filters columns
}

func newSignalSink(r *run, possible possibleTriggers) (_ sink, err error) {
	m, write, targets := r.model, r.options.Write, r.input.wiring.targets
	write.Columns, write.ReadBack, write.Ahead = targets, true, r.task.Ahead
	if len(targets) == 0 {
		// The targets are the checkpoint's, and absent from the input.
		for _, f := range m.config.Filters {
			targets, write.Names = append(targets, f.Target), append(write.Names, m.config.Names[f.Target])
		}
	}
	s := &signalSink{
		run:     r,
		bypass:  newBypass(possible, m, targets),
		names:   pick.At(m.config.Names, targets),
		targets: newColumns(targets, m.config.Channels), filters: newColumns(pick.All(len(targets)), len(m.config.Filters)),
	}
	if s.scorer, err = newScore(r.task, r.input.Info(), m.config, targets); err != nil {
		return nil, err
	}
	if r.runsFree() {
		if s.runaways, err = newRunaways(m); err != nil {
			return nil, err
		}
	}
	if s.writer, err = recording.Create(r.options.Output, r.input.Reader, write); err != nil {
		return nil, err
	}
	if err := s.measures.create(r, write); err != nil {
		s.abort()
		return nil, err
	}
	header := eventHeader
	if m.config.Array {
		header = stretchHeader
		s.startDamageLog()
	}
	if r.task.Events != "" {
		if s.events, err = sheet.Create(r.task.Events, header...); err != nil {
			s.abort()
			return nil, err
		}
	}
	s.bypass.noteAtStart(&r.journal)
	return s, nil
}

func (s *signalSink) consume(c *pipeline.Chunk) error {
	s.bypass.apply(c)
	if s.runaways != nil {
		s.runaways.see(c.Out)
	}
	err := s.measures.each(func(k int, w *recording.Writer) error { return w.Write(c.Block, s.filters.of(c.Measures[k])) })
	if err != nil {
		return err
	}
	out := s.filters.of(c.Out)
	if s.writer.Quantises() || s.damage != nil {
		// What is measured is the output as written, clipped and rounded. Only written rows can be annotated.
		if err := s.writer.Write(c.Block, out); err != nil {
			return err
		}
		return s.measure(c, out)
	}
	var group errgroup.Group
	group.Go(func() error { return s.writer.Write(c.Block, out) })
	group.Go(func() error { return s.measure(c, out) })
	return group.Wait()
}

// measure lists a chunk's events and scores it.
func (s *signalSink) measure(c *pipeline.Chunk, out []float32) error {
	switch {
	case s.damage != nil:
		if err := s.logDamage(c); err != nil {
			return err
		}
	case s.events != nil:
		if err := listEvents(s.events, c, s.names); err != nil {
			return err
		}
	}
	return s.scorer.add(s.targets.of(c.In), out)
}

func (s *signalSink) remember() error { return s.bypass.remember(s.run.model) }

func (s *signalSink) writeAhead() error {
	// Like a block that has been read, the forecast is finished even if the run was interrupted.
	f, err := s.run.model.Forecast(context.Background(), s.run.task.Ahead)
	if err != nil {
		return err
	}
	if s.runaways, err = newRunaways(s.run.model); err != nil {
		return err
	}
	s.runaways.see(f.Out)
	if err := s.writer.WriteAhead(s.filters.of(f.Out)); err != nil {
		return err
	}
	bounds := [pipeline.MeasureCount][]float32{pipeline.Lower: f.Lower, pipeline.Upper: f.Upper}
	return s.measures.each(func(k int, w *recording.Writer) error { return w.WriteAhead(s.filters.of(bounds[k])) })
}

func (s *signalSink) commit() (recording.Report, error) {
	if s.run.task.Ahead > 0 {
		if err := s.writeAhead(); err != nil {
			return recording.Report{}, err
		}
	}
	if s.damage != nil {
		if err := s.damage.Close(); err != nil {
			return recording.Report{}, err
		}
	}
	written, err := s.writer.Commit()
	if err == nil {
		err = s.measures.commit(s.run.task, &written)
	}
	if err == nil && s.events != nil {
		err = s.events.Commit()
	}
	return written, err
}

func (s *signalSink) abort() {
	s.writer.Abort()
	s.measures.abort()
	if s.events != nil {
		s.events.Abort()
	}
}

func (s *signalSink) score(result *Result) (err error) {
	s.bypass.noteAtEnd(&s.run.journal)
	if s.damage != nil {
		if err := s.scoreDamage(); err != nil {
			return err
		}
	}
	if err := s.remember(); err != nil {
		return err
	}
	switch {
	case s.run.runsFree():
		s.run.warn(s.runaways.warnings("train it with --offline, or with --algorithm linear")...)
	case s.runaways != nil:
		s.run.warn(s.runaways.warnings("give it more rows to learn from, or forecast fewer")...)
	}
	result.Triggers = s.bypass.triggers()
	if result.Chosen, err = listChosen(s.run.model, s.names, result.Triggers); err != nil {
		return err
	}
	result.Summary, err = s.scorer.finish(s.run.model, result.Triggers, s.run.reportHeading)
	s.run.warn(result.Summary.Harm()...)
	return err
}
