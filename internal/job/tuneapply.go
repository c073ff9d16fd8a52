package job

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/bank"
)

func (o *Options) applySettingsFile(c *bank.Config) error {
	if o.SettingsFile == "" {
		return nil
	}
	file, err := readSettingsFile(o.SettingsFile)
	if err == nil {
		err = file.apply(c, o)
	}
	if err != nil {
		return fmt.Errorf("--settings %s: %w", o.SettingsFile, err)
	}
	return nil
}

// apply gives each of c's filters its settings from the file, wherever the options give none.
func (f *settingsFile) apply(c *bank.Config, o *Options) error {
	if is := command(*c); f.Job != is {
		return fmt.Errorf("it is for %q, not %s; make one with rffbank tune %s", f.Job, is, is)
	}
	if len(c.Filters) == 0 {
		// A frozen bank has no targets in its input, and has its settings already.
		return nil
	}
	if inputs := pick(c.Names, c.Filters[0].Inputs); !slices.Equal(inputs, f.Inputs) {
		return fmt.Errorf("it is for filters that read %s, not %s; run tune again with these", abridge(f.Inputs), abridge(inputs))
	}
	c.Horizon, c.Textbook, c.FixedScale = cmp.Or(c.Horizon, f.Horizon), c.Textbook || f.Textbook, c.FixedScale || f.FixedScale
	if o.Delay == nil {
		c.Delay = f.Delay
	}

	channels, err := f.match(c)
	if err != nil {
		return err
	}
	checked := map[bank.Settings]bool{}
	for i, channel := range channels {
		s := settings.Or(c.Settings, channel.Settings)
		if o.Seed != nil {
			s.Seed = *o.Seed
		}
		c.Filters[i].Settings = s
		if !checked[s] {
			if err := checkAlone(*c, c.Filters[i]); err != nil {
				return fmt.Errorf("for %q, %w", channel.Name, InFlags(err))
			}
			checked[s] = true
		}
	}
	return nil
}

// match returns the entry for each of c's filters. Channels that share a name are matched in order.
func (f *settingsFile) match(c *bank.Config) ([]channelSettings, error) {
	unused, listed := map[string][]channelSettings{}, make([]string, len(f.Channels))
	for i, channel := range f.Channels {
		unused[channel.Name], listed[i] = append(unused[channel.Name], channel), channel.Name
	}
	var channels []channelSettings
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
		return nil, fmt.Errorf("it has nothing for %s, only for %s; run tune on them too, or leave them out", abridge(missing), cmp.Or(abridge(listed), "no channel"))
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
	alone := bank.Filter{Target: len(f.Inputs), Inputs: unlisted(nil, len(f.Inputs))}
	c.Channels, c.Names, c.Filters, c.Settings = len(f.Inputs)+1, nil, []bank.Filter{alone}, f.Settings
	c.Runtime = bank.Runtime{Backend: bank.Reference, Threads: 1}
	b, err := bank.New(c)
	if err != nil {
		return err
	}
	return b.Close()
}
