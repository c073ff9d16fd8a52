package bank

import (
	"fmt"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/trigger"
)

// Role says what Clean or Cancel may do to a channel.
type Role = stage.Role

// The roles.
const (
	// Filtered is a signal.
	Filtered Role = stage.Filtered
	// PassedThrough comes out as it went in.
	PassedThrough Role = stage.PassedThrough
	// Surveyed passes through if [Bank.Calibrate] shows it to be a trigger or a counter, for as long as it stays one.
	// A checkpoint keeps that verdict.
	Surveyed Role = stage.Surveyed
	// Auxiliary passes through too. It is no trigger but a signal that was recorded beside the data, such as an eye's.
	Auxiliary Role = stage.Auxiliary
	// Bad is filtered, and an Array makes no other channel from it.
	Bad Role = stage.Bad
)

// Trigger is a channel that has passed through.
type Trigger = trigger.Found

// Triggers returns the channels that have passed through, in the order of their filters.
func (b *Bank) Triggers() (found []Trigger, err error) {
	err = b.use(func() error {
		if s := find[*trigger.Stage](b.stages); s != nil {
			found = s.Triggers()
		}
		return nil
	})
	return found, err
}

// passesTriggers reports whether the output stands in for the input. A prediction does not: passing a
// channel through would forecast it from the answer.
func (c *Config) passesTriggers() bool { return c.Job == Clean || c.Job == Cancel }

func (c *Config) checkRoles() error {
	if c.Roles != nil && len(c.Roles) != c.Channels {
		return fmt.Errorf("field Roles has %d roles for %d channels", len(c.Roles), c.Channels)
	}
	return nil
}
