package settingsfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// Given marks the settings for which zero is a value like any other, if the user gave them.
type Given struct{ Seed, Delay bool }

// Apply gives each of c's filters its settings from the file at path, wherever c has none.
func Apply(files *memory.Arrays, path, job string, c *bank.Config, given Given) error {
	file, err := read(files, path)
	if err == nil {
		err = file.apply(job, c, given)
	}
	if err != nil {
		return message.Errorf("--settings %s: %w", path, err)
	}
	return nil
}

// Config returns the bank that the file at path describes. Its channels are the inputs, and then the targets.
func Config(path string) (bank.Config, error) {
	f, err := read(nil, path)
	if err != nil {
		return bank.Config{}, fmt.Errorf("the settings file %s: %w", path, err)
	}
	c := bank.Config{Job: bank.Job(f.Job), Names: f.Inputs, Horizon: f.Horizon, Delay: f.Delay, Textbook: f.Textbook, FixedScale: f.FixedScale}
	if f.Job == "identify" {
		c.Job = bank.Predict
	}
	for _, channel := range f.Channels {
		filter := bank.Filter{Target: len(c.Names), Settings: channel.Settings}
		if len(f.Inputs) > 0 {
			filter.Inputs = pick.All(len(f.Inputs))
		}
		c.Names, c.Filters = append(c.Names, channel.Name), append(c.Filters, filter)
	}
	c.Channels = len(c.Names)
	return c, nil
}

func (f *File) apply(job string, c *bank.Config, given Given) error {
	if f.Job != job {
		return fmt.Errorf("it is for %q, not %s; make one with rffbank tune %s", f.Job, job, job)
	}
	if len(c.Filters) == 0 && c.Channels > 0 {
		// A frozen bank has no targets in its input, and has its settings already.
		return nil
	}
	if len(c.Filters) > 0 {
		if inputs := pick.At(c.Names, c.Filters[0].Inputs); !slices.Equal(inputs, f.Inputs) {
			return fmt.Errorf("it is for filters that read %s, not %s; run tune again with these", phrase.Names(f.Inputs), phrase.Names(inputs))
		}
	}
	c.Horizon, c.Textbook, c.FixedScale = cmp.Or(c.Horizon, f.Horizon), c.Textbook || f.Textbook, c.FixedScale || f.FixedScale
	if !given.Delay {
		c.Delay = f.Delay
	}

	channels, err := f.match(c)
	if err != nil {
		return err
	}
	checked := map[bank.Settings]bool{}
	for i, channel := range channels {
		s := settings.Or(c.Settings, channel.Settings)
		if given.Seed {
			s.Seed = c.Seed
		}
		c.Filters[i].Settings = s
		if !checked[s] {
			if err := checkAlone(*c, c.Filters[i]); err != nil {
				return fmt.Errorf("for %q, %w", channel.Name, err)
			}
			checked[s] = true
		}
	}
	return nil
}

// match returns the entry for each of c's filters. Channels that share a name are matched in order.
func (f *File) match(c *bank.Config) ([]Channel, error) {
	unused, listed := map[string][]Channel{}, make([]string, len(f.Channels))
	for i, channel := range f.Channels {
		unused[channel.Name], listed[i] = append(unused[channel.Name], channel), channel.Name
	}
	var channels []Channel
	var missing []string
	for _, filter := range c.Filters {
		name := c.Names[filter.Target]
		if found := unused[name]; len(found) > 0 {
			channels, unused[name] = append(channels, found[0]), found[1:]
		} else {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("it has nothing for %s, only for %s; run tune on them too, or leave them out", phrase.Names(missing), cmp.Or(phrase.Names(listed), "no channel"))
	}
	for _, channel := range channels {
		if len(unused[channel.Name]) > 0 {
			return nil, fmt.Errorf("it has more entries named %q than the job has channels of that name, so they cannot be matched", channel.Name)
		}
	}
	return channels, nil
}

// checkAlone has a bank of one filter check its settings, so that an error can name the channel.
func checkAlone(c bank.Config, f bank.Filter) error {
	alone := bank.Filter{Target: len(f.Inputs), Inputs: pick.All(len(f.Inputs))}
	c.Channels, c.Names, c.Filters, c.Settings = len(f.Inputs)+1, nil, []bank.Filter{alone}, f.Settings
	c.Runtime = bank.Runtime{Backend: bank.Reference, Threads: 1}
	b, err := bank.New(c)
	if err != nil {
		return err
	}
	return b.Close()
}
