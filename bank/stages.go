package bank

import (
	"errors"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/bands"
	"github.com/rffbank/rffbank/internal/stage/bounded"
	"github.com/rffbank/rffbank/internal/stage/common"
	"github.com/rffbank/rffbank/internal/stage/events"
	"github.com/rffbank/rffbank/internal/stage/filters"
	"github.com/rffbank/rffbank/internal/stage/forecasts"
	"github.com/rffbank/rffbank/internal/stage/freerun"
	"github.com/rffbank/rffbank/internal/stage/hindsight"
	"github.com/rffbank/rffbank/internal/stage/hum"
	"github.com/rffbank/rffbank/internal/stage/leaks"
	"github.com/rffbank/rffbank/internal/stage/neighbours"
	"github.com/rffbank/rffbank/internal/stage/subbands"
	"github.com/rffbank/rffbank/internal/stage/trigger"
	"github.com/rffbank/rffbank/internal/stage/twosided"
)

// The stages' names, which checkpoints hold.
const (
	subbandsStage   = "subbands"
	humStage        = "hum"
	filtersStage    = "filters"
	commonStage     = "common"
	eventsStage     = "events"
	freeRunStage    = "free run"
	ownPastStage    = "own past"
	boundedStage    = "bounded"
	leaksStage      = "leaks"
	bandsStage      = "bands"
	forecastsStage  = "forecasts"
	hindsightStage  = "hindsight"
	neighboursStage = "neighbours"
	triggerStage    = "trigger"
)

// startStages gives a bank the stages of its job, in the order in which a frame goes through them.
func (b *Bank) startStages(features featureSource) error {
	c, planned := &b.config, b.filterPlan(features)
	for _, s := range []struct {
		name   string
		wanted bool
		start  func() (stage.Stage, error)
	}{
		{subbandsStage, c.hasPath(), func() (stage.Stage, error) { return subbands.New(b.subbandPlan(), planned.Runtime) }},
		{humStage, c.Mains != 0, func() (stage.Stage, error) { return hum.NewStage(c.Channels, c.Mains/c.SampleRate, c.threads()) }},
		{filtersStage, true, func() (stage.Stage, error) { return filters.New(planned) }},
		{commonStage, b.cancelsCommon(), func() (stage.Stage, error) { return common.New(b.targets(), b.unsoundTargets()), nil }},
		{boundedStage, slices.ContainsFunc(b.designs, design.subtractsAlone), func() (stage.Stage, error) { return bounded.New(b.boundedTargets()), nil }},
		{leaksStage, b.sharesAny(), func() (stage.Stage, error) { return leaks.New(b.leakPlan(features)) }},
		{eventsStage, slices.ContainsFunc(b.wirings, b.watchesEvents), func() (stage.Stage, error) { return events.New(b.eventFilters(), c.Array, c.threads()) }},
		{freeRunStage, b.hasFeedback(), func() (stage.Stage, error) { return freerun.New(find[*filters.Stage](b.stages)), nil }},
		{ownPastStage, c.Job == Predict, func() (stage.Stage, error) { return freerun.NewOwnPast(find[*filters.Stage](b.stages)), nil }},
		{bandsStage, c.Job == Predict, func() (stage.Stage, error) {
			return bands.New(planned.TargetColumns(), b.seasons(), c.Coverage, c.Horizon), nil
		}},
		{forecastsStage, b.forecasts(), func() (stage.Stage, error) {
			return forecasts.New(find[*filters.Stage](b.stages), b.seasons(), c.Coverage), nil
		}},
		{hindsightStage, b.repairs(), func() (stage.Stage, error) { return hindsight.New(c.Channels, b.targets(), b.thresholds()), nil }},
		{neighboursStage, c.RepairsArray(), func() (stage.Stage, error) { return neighbours.New(b.arrayChannels(), c.threads()) }},
		{triggerStage, c.passesTriggers(), func() (stage.Stage, error) { return trigger.New(c.Roles, b.targets(), c.RepairsArray()), nil }},
	} {
		if !s.wanted {
			continue
		}
		started, err := s.start()
		if err != nil {
			return err
		}
		b.stages = append(b.stages, namedStage{s.name, started})
	}
	return nil
}

// offlineStages are those that Offline runs. Clean needs no filters there, since it sees both sides of each sample.
func (b *Bank) offlineStages() stageList {
	list := append(stageList{}, b.stages...)
	for k, s := range list {
		if s.name == filtersStage && b.config.Job == Clean {
			list[k].Stage = twoSided{s.Stage, b.plan}
		}
	}
	if s := find[*events.Stage](list); s != nil {
		isFilters := func(s namedStage) bool { return s.name == filtersStage }
		list = slices.Insert(list, slices.IndexFunc(list, isFilters), namedStage{eventsStage, s.Scout()})
	}
	return list
}

// twoSided takes the place of a stage offline.
type twoSided struct {
	stage.Stage
	*plan
}

func (t twoSided) Offline(earlier stage.Pass) stage.Pass {
	return twosided.Offline(earlier, t.thresholds(), t.targets(), t.config.threads())
}

// targets returns each filter's.
func (p *plan) targets() []int {
	targets := make([]int, len(p.wirings))
	for i, w := range p.wirings {
		targets[i] = w.Target
	}
	return targets
}

// repairs reports whether arbiters replace impulses. A plain filter has none, and replaces them as the paper does.
func (p *plan) repairs() bool {
	return slices.ContainsFunc(p.designs, func(d design) bool { return d.arbiter == arbiter.Repairing })
}

// thresholds returns each channel's least score of an impulse, which is +Inf if no filter repairs it.
func (p *plan) thresholds() []float64 {
	least := slices.Repeat([]float64{math.Inf(1)}, p.config.Channels)
	for _, w := range p.wirings {
		least[w.Target] = min(least[w.Target], p.designs[w.Design].threshold())
	}
	return least
}

type namedStage struct {
	name string
	stage.Stage
}

type stageList []namedStage

// each stops at the first error.
func (l stageList) each(call func(stage.Stage) error) error {
	for _, s := range l {
		if err := call(s.Stage); err != nil {
			return err
		}
	}
	return nil
}

// find returns the first stage that is a T, or the zero T.
func find[T any](l stageList) (found T) {
	for _, s := range l {
		if t, ok := s.Stage.(T); ok {
			return t
		}
	}
	return found
}

// named returns nil if there is no such stage.
func (l stageList) named(name string) stage.Stage {
	for _, s := range l {
		if s.name == name {
			return s.Stage
		}
	}
	return nil
}

// settle makes what was loaded or renewed take effect.
func (l stageList) settle() error {
	return l.each(func(s stage.Stage) error {
		if settler, ok := s.(stage.Settler); ok {
			return settler.Settle()
		}
		return nil
	})
}

// lookahead is the most rows that any stage looks at beyond a frame.
func (l stageList) lookahead() (rows int) {
	for _, s := range l {
		if waiter, ok := s.Stage.(stage.Waiter); ok {
			rows = max(rows, waiter.Lookahead())
		}
	}
	return rows
}

// info describes the first stage that has given a backend work, or else the host.
func (l stageList) info() Info {
	for _, s := range l {
		if placed, ok := s.Stage.(stage.Placed); ok && placed.Info().Backend != "" {
			on := placed.Info()
			return Info{Backend(on.Backend), on.Detail, on.Reason, on.Suspect}
		}
	}
	return Info{Backend: CPU, Detail: "no filters", Reason: "this job has no filters for a GPU to step"}
}

func (l stageList) close() (err error) {
	for _, s := range l {
		err = errors.Join(err, s.Close())
	}
	return err
}
