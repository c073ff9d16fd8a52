package bank

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/stage/common"
	"github.com/rffbank/rffbank/internal/stage/events"
)

// Cancel looks for events in at most so many references, on a path of at most so many lags. A longer one is an echo's.
const mostEventReferences, mostEventLags = 16, 32

// RepairsArray reports whether the bank is an Array that cleans, and so gives Damage.
func (c *Config) RepairsArray() bool { return c.Array && c.Job == Clean }

func (c *Config) cancelsArray() bool { return c.Array && c.Job == Cancel }

// sources returns a filter's pattern, and the column of each source after the target. In an Array that cancels,
// a filter with no Inputs reads the common reference, which follows the channels.
func (c *Config) sources(f *Filter) (pattern, []int) {
	if c.cancelsArray() && len(f.Inputs) == 0 {
		return pattern{inputs: 1}, []int{c.Channels}
	}
	return f.pattern()
}

// cancelsCommon reports whether the bank makes its own reference.
func (p *plan) cancelsCommon() bool { return p.config.cancelsArray() && len(p.wirings[0].Inputs) == 0 }

// checkCancelledArray refuses an Array that Cancel cannot treat as one.
func (p *plan) checkCancelledArray() error {
	c, targets := &p.config, len(p.wirings)
	differs := func(w wiring) bool { return w.Taps != nil || !slices.Equal(w.Inputs, p.wirings[0].Inputs) }
	refuse := func(format string, args ...any) error {
		return &SettingError{Field: "Array", problem: fmt.Sprintf(format, args...)}
	}
	switch {
	case !c.cancelsArray():
		return nil
	case slices.ContainsFunc(p.wirings, differs):
		return errors.New("the filters of an Array that cancels must all have the same Inputs, or none, and no Taps")
	case c.Delay > 0:
		return refuse("$Array takes no $Delay")
	case !p.cancelsCommon() && targets > events.MaxArray:
		return refuse("$Array with references takes up to %d channels, and there are %d; choose fewer", events.MaxArray, targets)
	case !p.cancelsCommon():
		return nil
	case targets < common.FewestChannels:
		return refuse("$Array needs at least %d channels to find what they share, and has %d", common.FewestChannels, targets)
	case slices.ContainsFunc(p.designs, func(d design) bool { return !d.shares }):
		return refuse("$Array needs the usual candidates; leave out $Plain, $Textbook, $Algorithm, $Gamma and $Threshold")
	}
	return nil
}

// unsoundTargets says of each filter whether its target is one from which no other channel may be made.
func (p *plan) unsoundTargets() []bool {
	unsound := make([]bool, len(p.wirings))
	for i, w := range p.wirings {
		if roles := p.config.Roles; roles != nil {
			unsound[i] = roles[w.Target].Passes() || roles[w.Target] == Bad
		}
	}
	return unsound
}

// eventFilters gives each filter the references in which to look for events, if any.
func (p *plan) eventFilters() []events.Filter {
	list := make([]events.Filter, len(p.wirings))
	for i, unsound := range p.unsoundTargets() {
		w := p.wirings[i]
		if list[i] = (events.Filter{Target: w.Target, Unsound: unsound}); p.watchesEvents(w) {
			list[i].References = w.Inputs
		}
	}
	return list
}

func (p *plan) watchesEvents(w wiring) bool {
	d := &p.designs[w.Design]
	usual := d.arbiter == arbiter.Subtracting && d.Lags <= mostEventLags && len(w.Inputs) <= mostEventReferences
	return len(w.Inputs) > 0 && (p.config.cancelsArray() || usual && w.Taps == nil && p.config.Delay == 0)
}
