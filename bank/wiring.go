package bank

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Filter wires one filter to the channels. With neither Inputs nor Taps, it reads the target at t−1 … t−Lags.
type Filter struct {
	// Target is the channel to predict.
	Target int
	// Inputs are channels to predict it from, each read at t … t−Lags+1.
	Inputs []int
	Settings
	// Taps are single samples to predict it from, besides any Inputs. They may be on the target itself, as
	// seasonal lags and feedback are.
	Taps []Tap
}

// Tap is the sample of a channel Lag rows before the row that is predicted. On the filter's own target, and on
// any channel under a Horizon above 1, Lag is at least the Horizon.
type Tap struct {
	Channel int `json:"channel"`
	Lag     int `json:"lag"`
}

// pattern is a filter's wiring without the numbers of its channels.
type pattern struct {
	// inputs counts Filter.Inputs, which are the sources from 1 on.
	inputs int
	// single are Filter.Taps. Any other channels that they read follow the Inputs, in the order of their first tap.
	single []backend.Tap
	// unfiltered says that a stage other than the filters reads the inputs.
	unfiltered bool
}

// pattern also returns the channel of each source after the target.
func (f *Filter) pattern() (p pattern, channels []int) {
	p.inputs, channels = len(f.Inputs), slices.Clip(f.Inputs)
	for _, tap := range f.Taps {
		if tap.Channel != f.Target && !slices.Contains(channels, tap.Channel) {
			channels = append(channels, tap.Channel)
		}
		// The target is not among the channels, and so is source 0.
		p.single = append(p.single, backend.Tap{Source: 1 + slices.Index(channels, tap.Channel), Lag: tap.Lag})
	}
	return p, channels
}

func (p pattern) readsOthers() bool {
	return p.inputs > 0 || slices.ContainsFunc(p.single, func(tap backend.Tap) bool { return tap.Source != backend.Target })
}

func (p pattern) readsOwnPast(s Settings) bool {
	onTarget := func(tap backend.Tap) bool { return tap.Source == backend.Target }
	return !p.readsOthers() || s.addsOwnLags() || slices.ContainsFunc(p.single, onTarget)
}

// taps returns them in order of source and lag, so that the first is the target's newest if it reads that.
func (p pattern) taps(s Settings, horizon int) ([]backend.Tap, error) {
	if n := p.inputs * s.Lags; n > backend.MaxTaps {
		return nil, &SettingError{Field: "Lags",
			problem: fmt.Sprintf("%d input channels at %d $Lags make %d inputs; the limit is %d", p.inputs, s.Lags, n, backend.MaxTaps)}
	}
	if s.Lags > backend.MaxTaps {
		return nil, outOfRange("Lags", s.Lags, 1, backend.MaxTaps)
	}
	taps := append(backend.FromInputs(p.inputs, s.Lags), p.single...)
	if len(taps) == 0 {
		taps = backend.OwnPast(s.Lags, horizon)
	}
	added := backend.OwnPast(s.Feedback, horizon)
	for _, lag := range s.Season.lags(horizon) {
		added = append(added, backend.Tap{Source: backend.Target, Lag: lag})
	}
	for _, tap := range added {
		if !slices.Contains(taps, tap) {
			taps = append(taps, tap)
		}
	}
	slices.SortFunc(taps, func(a, b backend.Tap) int { return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Lag, b.Lag)) })
	history := 0
	for _, depth := range (backend.Shape{Taps: taps}).Depths() {
		history += depth
	}
	switch {
	case len(taps) > backend.MaxTaps && s.addsOwnLags():
		return nil, &SettingError{Field: "Lags",
			problem: fmt.Sprintf("$Lags, $Season and $Feedback together read %d samples; the limit is %d", len(taps), backend.MaxTaps)}
	case len(taps) > backend.MaxTaps:
		return nil, fmt.Errorf("its Inputs and Taps read %d samples; the limit is %d", len(taps), backend.MaxTaps)
	case history > backend.MaxHistory:
		return nil, fmt.Errorf("its Taps reach back over %d samples in all; the limit is %d", history, backend.MaxHistory)
	case len(slices.Compact(slices.Clone(taps))) < len(taps):
		return nil, errors.New("its Taps hold a sample twice, or one that its Inputs already read")
	}
	return taps, nil
}

func (c *Config) checkWiring(f *Filter) error {
	if f.Target < 0 || f.Target >= c.Channels {
		return fmt.Errorf("its Target is %d; channels run from 0 to %d", f.Target, c.Channels-1)
	}
	for _, in := range f.Inputs {
		if in < 0 || in >= c.Channels {
			return fmt.Errorf("its Inputs hold %d; channels run from 0 to %d", in, c.Channels-1)
		}
		if in == f.Target {
			return fmt.Errorf("channel %d is both its Target and one of its Inputs; leave Inputs empty, or use Taps, to read a channel's own past", in)
		}
	}
	if len(f.Taps) > backend.MaxTaps {
		return fmt.Errorf("it has %d Taps; the limit is %d", len(f.Taps), backend.MaxTaps)
	}
	own, others := len(f.Inputs)+len(f.Taps) == 0, len(f.Inputs) > 0
	for _, tap := range f.Taps {
		if err := c.checkTap(tap, f.Target); err != nil {
			return err
		}
		own, others = own || tap.Channel == f.Target, others || tap.Channel != f.Target
	}
	return c.checkJobsWiring(f, own, others)
}

func (c *Config) checkTap(tap Tap, target int) error {
	least := 0
	if tap.Channel == target || c.Horizon > 1 {
		least = c.Horizon
	}
	switch {
	case tap.Channel < 0 || tap.Channel >= c.Channels:
		return fmt.Errorf("its Taps read channel %d; channels run from 0 to %d", tap.Channel, c.Channels-1)
	case tap.Lag < least || tap.Lag > backend.MaxHistory:
		return fmt.Errorf("its Taps read channel %d at lag %d; it must be from %d to %d", tap.Channel, tap.Lag, least, backend.MaxHistory)
	}
	return nil
}

// checkJobsWiring takes whether the filter reads its own past, and whether it reads other channels.
func (c *Config) checkJobsWiring(f *Filter, own, others bool) error {
	explains := c.Job == Cancel || c.Job == Classify
	switch {
	case (c.Mains > 0 || c.cancelsArray()) && !others && len(f.Taps) == 0:
		return nil
	case explains && !others:
		return fmt.Errorf("it has no Inputs, which the %s job needs", c.Job)
	case explains && own:
		return fmt.Errorf("its Taps read its own Target, but the %s job reads only other channels", c.Job)
	case c.Delay > 0 && !others:
		return &SettingError{Field: "Delay", problem: "it has no Inputs, which $Delay needs; use $Horizon for a channel's own past"}
	case c.Job == Clean && !own:
		return fmt.Errorf("it leaves out its own past; the %s job reads only that, or Taps that include it", c.Job)
	case c.Horizon > 1 && len(f.Inputs) > 0:
		return &SettingError{Field: "Horizon", problem: "it has Inputs, but $Horizon is only for a channel's own past and for Taps"}
	}
	return nil
}
