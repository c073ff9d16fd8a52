package job

import (
	"errors"
	"slices"
	"strconv"

	"github.com/rffbank/rffbank/internal/job/pipeline"
	"github.com/rffbank/rffbank/internal/score/damage"
	"github.com/rffbank/rffbank/recording"
)

var stretchHeader = []string{"time", "channel", "kind", "row", "samples", "repaired", "largest_change"}

// checkArrayInput refuses a long table whose series cannot share rows.
func (r *run) checkArrayInput() error {
	info := r.input.Info()
	if !r.model.config.Array || !info.Long {
		return nil
	}
	differs := func(c recording.Channel) bool { return c.Length != info.Channels[0].Length }
	if slices.ContainsFunc(info.Channels, differs) || r.model.config.Channels > len(info.Channels) {
		return errors.New("--array needs channels that are sampled together, and this table's series differ in length; " +
			"choose series of one length with --channels, or leave out --array")
	}
	r.warn(pairedByOrder)
	return nil
}

// startDamageLog has the stretches of an array's damage listed as events, and annotated in the output.
func (s *signalSink) startDamageLog() {
	s.damage = damage.NewLog(len(s.names), func(d damage.Stretch) error {
		name, text, repaired := s.names[d.Channel], d.Mark.String(), "yes"
		if !d.Mark.Repaired() {
			text, repaired = "unrepaired "+text, "no"
		}
		if err := s.writer.Annotate(d.Row, d.Rows, text+" in "+name); err != nil || s.events == nil {
			return err
		}
		change := ""
		if d.Change > 0 {
			change = strconv.FormatFloat(d.Change, 'g', 4, 64)
		}
		return s.events.Write(d.Time, name, d.Mark.String(), strconv.FormatInt(d.Row, 10), strconv.FormatInt(d.Rows, 10), repaired, change)
	})
	if s.run.task.Report != "" {
		s.damage.Illustrate()
	}
}

// logDamage takes a chunk that has been written.
func (s *signalSink) logDamage(c *pipeline.Chunk) error {
	for i := range s.bypass {
		b := &s.bypass[i]
		s.damage.Ignore(b.Index, b.isTrigger() && b.UntilRow == nil)
	}
	return s.damage.Add(damage.Block{In: c.In, Out: c.Out, Marks: c.Damage, Time: c.Time})
}

// scoreDamage adds the totals of a log that is closed to the summary and the report.
func (s *signalSink) scoreDamage() error {
	isolated, err := s.run.model.Isolated()
	s.scorer.array, s.scorer.damage = s.damage.Totals(s.names, isolated), s.damage
	return err
}
