package bank

import (
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/neighbours"
)

// Damage says what a bank with [Config.Array] found wrong with a sample. It is one of the kinds below, plus Unrepaired
// if no estimate could stand for the sample. Its method Kind leaves that out, and String names the kind.
type Damage = stage.Mark

// The kinds of damage. docs/clean.md says how each is found.
const (
	Undamaged  Damage = stage.Good
	Gap        Damage = stage.Gap
	Impulse    Damage = stage.Impulse
	Pop        Damage = stage.Pop
	Noise      Damage = stage.Noise
	Flat       Damage = stage.Flat
	Clipped    Damage = stage.Clipped
	Passed     Damage = stage.Passed
	Unrepaired Damage = stage.Unrepaired
)

// Isolated returns the channels of an Array that have no useful neighbour at present, and so are cleaned alone.
func (b *Bank) Isolated() (channels []int, err error) {
	err = b.use(func() error {
		if s := find[*neighbours.Stage](b.stages); s != nil {
			channels = s.Isolated()
		}
		return nil
	})
	return channels, err
}

// arrayChannels describes each channel to the array's stage.
func (p *plan) arrayChannels() []neighbours.Channel {
	channels := make([]neighbours.Channel, p.config.Channels)
	for c, threshold := range p.thresholds() {
		channels[c].Threshold = threshold
	}
	for c, role := range p.config.Roles {
		channels[c].Passed, channels[c].Bad = role.Passes(), role == Bad
	}
	return channels
}

// checkArray refuses an Array whose output would not be its channels.
func (c *Config) checkArray() error {
	if !c.Array || c.Job == Cancel {
		return nil
	}
	if c.Job != Clean {
		return &SettingError{Field: "Array", problem: fmt.Sprintf("the %s job takes no $Array; only %s and %s do", c.Job, Clean, Cancel)}
	}
	inOrder := c.Filters == nil || len(c.Filters) == c.Channels
	for i, f := range c.Filters {
		inOrder = inOrder && f.Target == i
	}
	if !inOrder {
		return errors.New("an Array has one filter for each channel, in order; leave Filters nil, or list them so")
	}
	return nil
}
