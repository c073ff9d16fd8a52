package job

import (
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/job/settingsfile"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// wiring gives each target a filter that reads the inputs, or its own past if there are none.
// Both are columns of the reader's blocks.
type wiring struct{ targets, inputs []int }

// wire resolves the task's inputs and a list of targets. The targets are the listed channels, or all, that are not inputs.
func (s *Spec) wire(r *recording.Reader, targets string) (w wiring, err error) {
	if s.Inputs != "" {
		if w.inputs, err = r.Columns(s.Inputs); err != nil {
			return w, err
		}
	}
	listed, err := r.Columns(targets)
	if err != nil {
		return w, err
	}
	var both []int
	isInput := pick.Mask(w.inputs, len(r.Info().Channels))
	for _, column := range listed {
		if isInput[column] {
			both = append(both, column)
		} else {
			w.targets = append(w.targets, column)
		}
	}
	switch {
	case w.targets == nil:
		return w, errors.New("every chosen channel is an input or reference, so none is left to work on; a channel cannot be both")
	case both != nil && s.Job == Identify:
		return w, message.Errorf("--input and --target both list %s; a channel can be only one of them", phrase.Names(pick.At(names(r), both)))
	}
	return w, nil
}

// config describes the bank that the options ask for, on channels with these names.
func (s *Spec) config(names []string, w wiring) (bank.Config, error) {
	if len(w.inputs) > backend.MaxTaps {
		return bank.Config{}, fmt.Errorf("a filter would read %s, and the limit is %d inputs; choose fewer references, inputs or features",
			phrase.Count(len(w.inputs), "channel"), backend.MaxTaps)
	}
	if s.Job == Cancel && s.Array && w.inputs != nil && (s.Settings != bank.Settings{} || s.SettingsFile != "" || s.Textbook) {
		return bank.Config{}, message.Errorf("--array with --ref runs no filters, and so takes none of their settings; leave those out")
	}
	c := bank.Config{
		Channels: len(names), Names: names, Job: s.Job, Array: s.Array, Settings: s.Settings,
		Horizon: s.Horizon, Textbook: s.Textbook, FixedScale: s.FixedScale, Coverage: s.Coverage, Runtime: s.Runtime,
	}
	if s.Job == Identify {
		c.Job = Predict
	}
	if s.Seed != nil {
		c.Seed = *s.Seed
	}
	if s.Delay != nil {
		c.Delay = *s.Delay
	}
	c.Filters = make([]bank.Filter, len(w.targets))
	for i, target := range w.targets {
		c.Filters[i] = bank.Filter{Target: target, Inputs: w.inputs}
	}
	if s.SettingsFile == "" {
		return c, nil
	}
	err := settingsfile.Apply(s.Read.Arrays, s.SettingsFile, string(s.Job), &c, settingsfile.Given{Seed: s.Seed != nil, Delay: s.Delay != nil})
	return c, err
}
