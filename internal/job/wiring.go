package job

import (
	"errors"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/signalfile"
)

// Wiring gives each target a filter that reads the inputs, or its own past if there are none.
// Both are columns of the reader's blocks.
type Wiring struct{ Targets, Inputs []int }

// Wire resolves two CH lists. The targets are the listed channels, or all, that are not inputs.
func Wire(r *signalfile.Reader, targets, inputs string) (w Wiring, err error) {
	if inputs != "" {
		if w.Inputs, err = r.Columns(inputs); err != nil {
			return w, err
		}
	}
	if w.Targets, err = r.Columns(targets); err != nil {
		return w, err
	}
	w.Targets = slices.DeleteFunc(w.Targets, func(c int) bool { return slices.Contains(w.Inputs, c) })
	if len(w.Targets) == 0 {
		return w, errors.New("every chosen channel is an input or reference, so none is left to work on; a channel cannot be both")
	}
	return w, nil
}

// Config describes the bank that the options ask for, with one channel for each of the reader's columns.
func (o *Options) Config(r *signalfile.Reader, job bank.Job, w Wiring) (bank.Config, error) {
	c := bank.Config{
		Channels: len(r.Info().Channels), Names: names(r), Job: job, Settings: o.Settings,
		Horizon: o.Horizon, Textbook: o.Textbook, FixedScale: o.FixedScale, Runtime: o.Runtime,
	}
	if o.Seed != nil {
		c.Seed = *o.Seed
	}
	if o.Delay != nil {
		c.Delay = *o.Delay
	}
	c.Filters = make([]bank.Filter, len(w.Targets))
	for i, target := range w.Targets {
		c.Filters[i] = bank.Filter{Target: target, Inputs: w.Inputs}
	}
	err := o.applySettingsFile(&c)
	return c, err
}
