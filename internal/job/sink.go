package job

import (
	"golang.org/x/sync/errgroup"

	"github.com/rffbank/rffbank/internal/signalfile"
)

// sink is the last stage of Run's pipeline: it passes triggers through, writes, lists events and scores.
type sink struct {
	writer *signalfile.Writer
	events *signalfile.List // nil if not wanted
	score  *score
	bypass bypass
	names  []string
	// targets and filters cut the bank's input and output down to the channels that are written.
	targets, filters columns
}

func newSink(t Task, o *Options, r *signalfile.Reader, m *Model, w Wiring, possible possibleTriggers) (_ *sink, err error) {
	write, targets := o.Write, w.Targets
	write.Columns, write.ReadBack = targets, true
	if len(targets) == 0 {
		// The targets are the checkpoint's, and absent from the input.
		for _, f := range m.Config.Filters {
			targets, write.Names = append(targets, f.Target), append(write.Names, m.Config.Names[f.Target])
		}
	}
	filters := make([]int, len(targets))
	for i := range filters {
		filters[i] = i
	}
	s := &sink{
		bypass:  newBypass(possible, m, targets),
		names:   pick(m.Config.Names, targets),
		targets: newColumns(targets, m.Config.Channels), filters: newColumns(filters, len(m.Config.Filters)),
	}
	if s.score, err = newScore(t, r.Info(), m.Config, targets); err != nil {
		return nil, err
	}
	if s.writer, err = signalfile.Create(o.Output, r, write); err != nil {
		return nil, err
	}
	if t.Events != "" {
		if s.events, err = signalfile.CreateList(t.Events, eventHeader...); err != nil {
			s.abort()
			return nil, err
		}
	}
	return s, nil
}

func (s *sink) consume(c *Chunk) error {
	s.bypass.apply(c)
	out := s.filters.of(c.Out)
	if s.writer.Quantises() {
		// What is measured is the output as written, clipped and rounded.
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
func (s *sink) measure(c *Chunk, out []float32) error {
	if s.events != nil {
		if err := listEvents(s.events, c, s.names); err != nil {
			return err
		}
	}
	return s.score.add(s.targets.of(c.In), out)
}

func (s *sink) commit() (signalfile.Report, error) {
	written, err := s.writer.Commit()
	if err == nil && s.events != nil {
		err = s.events.Commit()
	}
	return written, err
}

func (s *sink) abort() {
	s.writer.Abort()
	if s.events != nil {
		s.events.Abort()
	}
}
