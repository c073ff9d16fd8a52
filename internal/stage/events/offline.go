package events

import (
	"context"
	"slices"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

// Scout returns a stage to put before the filters offline. It changes nothing, and lets this one survey the recording
// without running them.
func (s *Stage) Scout() stage.Stage { return scout{s} }

type scout struct{ *Stage }

func (s scout) Offline(earlier stage.Pass) stage.Pass {
	s.unfiltered = earlier
	return earlier
}

// Offline learns from all the events before it writes the first, and removes each from its very start.
func (s *Stage) Offline(earlier stage.Pass) stage.Pass {
	o := &offline{Stage: s, filtered: earlier, unfiltered: s.unfiltered}
	if s.unfiltered = nil; o.unfiltered == nil {
		o.unfiltered = earlier
	}
	return o.pass
}

type offline struct {
	*Stage
	filtered, unfiltered stage.Pass
	// By group: the levels at the first row, and the first row of each event. They are nil until the survey.
	firstLevels [][]robust.Level
	starts      [][]int64
}

func (o *offline) pass(ctx context.Context, rows int64, visit func(*stage.Frame) error) error {
	if o.firstLevels == nil {
		if err := o.survey(ctx); err != nil {
			return err
		}
		if err := o.judge(ctx); err != nil {
			return err
		}
	}
	o.rewind()
	for k, g := range o.groups {
		g.gate.starts = o.starts[k]
	}
	return o.filtered.Then(o.stepAll(mode{writes: true}))(ctx, rows, visit)
}

// survey finds the events, and fits the weights to all of them.
func (o *offline) survey(ctx context.Context) error {
	o.starts = make([][]int64, len(o.groups))
	for k, g := range o.groups {
		o.firstLevels = append(o.firstLevels, slices.Clone(g.levels))
		g.gate = gate{opened: func(start int64) { o.starts[k] = append(o.starts[k], start) }}
	}
	if err := o.unfiltered(ctx, stage.AllRows, o.stepAll(mode{learns: true})); err != nil {
		return err
	}
	for _, g := range o.groups {
		// An event that has not recurred had all the recording to do so.
		g.tally.quiet = g.between.weight
		g.fit()
	}
	return nil
}

// judge compares the filters with regression over the whole recording, if any target's choice depends on that.
func (o *offline) judge(ctx context.Context) error {
	inDoubt := func(g *group) bool {
		return slices.ContainsFunc(g.targets, func(t target) bool { return t.disagreement != none })
	}
	if !slices.ContainsFunc(o.groups, inDoubt) {
		return nil
	}
	o.rewind()
	var tallies []tally
	for _, g := range o.groups {
		tallies = append(tallies, g.tally)
	}
	err := o.filtered(ctx, stage.AllRows, o.stepAll(mode{judges: true}))
	for k, g := range o.groups {
		g.tally = tallies[k]
	}
	return err
}

func (o *offline) rewind() {
	for k, g := range o.groups {
		g.rewind(o.firstLevels[k])
	}
}

func (o *offline) stepAll(m mode) func(*stage.Frame) error {
	return func(f *stage.Frame) error {
		o.runAll(f, m)
		return nil
	}
}
