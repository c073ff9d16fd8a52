package bank

import (
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/internal/backend"
)

// Job says what a bank's output holds.
type Job string

// The jobs.
const (
	// Predict gives each filter's prediction of its target, made before that sample is seen.
	// With Filter.Inputs this is system identification.
	Predict Job = "predict"
	// Clean gives each target with its impulses and gaps replaced by their predictions, and every other
	// sample exactly as it was. Its filters have no Inputs.
	Clean Job = "clean"
	// Cancel gives each target less what its Inputs explain. A missing target gives NaN.
	Cancel Job = "cancel"
	// Classify takes targets of −1 and +1, or NaN for no label, and gives a score whose sign is the
	// predicted label. Rows are not a signal here, and the defaults differ: 1 lag, no repair,
	// a Bandwidth of √n − 0.7, and under the Cauchy loss a Gamma of 2.
	Classify Job = "classify"
)

// Config describes a bank. Only Channels is required: every other zero value selects a default.
type Config struct {
	// Channels is the number of values in each row of input.
	Channels int
	// Names is nil or names each channel. The bank only keeps them, in its checkpoints too.
	Names []string
	// Filters are the columns of output. Nil is one filter for each channel, on that channel's own past.
	Filters []Filter
	// Job defaults to Predict.
	Job Job
	// Settings apply wherever a Filter's own are zero.
	Settings

	// Horizon H makes row t a forecast from the samples up to t−H alone. It defaults to 1, and is for
	// Predict with no Inputs.
	Horizon int
	// Delay D pairs the inputs of row t with the target of row t−D, as an equaliser needs. Row t of the
	// output then belongs to that earlier target. It is for filters with Inputs.
	Delay int
	// Textbook selects the filters as published: no calibration and no linear terms, and unless Settings
	// say otherwise no repair, no ridge and a bandwidth of 1. Signals must then be of about unit size.
	Textbook bool
	// FixedScale keeps a channel's first calibration even if its level or gain moves far from it.
	FixedScale bool

	Runtime
}

// Filter wires one filter to the channels.
type Filter struct {
	// Target is the channel to predict.
	Target int
	// Inputs are the channels to predict it from, each read at t … t−Lags+1.
	// With none, the filter reads the target at t−1 … t−Lags.
	Inputs []int
	Settings
}

// maxChannels keeps every count within 32 bits.
const maxChannels = 1 << 29

// check refuses what is wrong with the bank as a whole.
func (c *Config) check() error {
	switch {
	case c.Channels < 1 || c.Channels > maxChannels:
		return fmt.Errorf("field Channels is %d; it must be from 1 to %d", c.Channels, maxChannels)
	case c.Names != nil && len(c.Names) != c.Channels:
		return fmt.Errorf("field Names has %d names for %d channels", len(c.Names), c.Channels)
	case c.Filters != nil && len(c.Filters) == 0:
		return errors.New("field Filters is empty; leave it nil for one filter a channel")
	case c.Job != Predict && c.Job != Clean && c.Job != Cancel && c.Job != Classify:
		return fmt.Errorf("field Job is %q; it must be %s, %s, %s or %s", c.Job, Predict, Clean, Cancel, Classify)
	case c.Horizon > 1 && c.Job != Predict:
		return fmt.Errorf("the %s job takes no Horizon", c.Job)
	}
	return errors.Join(
		inRange("Horizon", c.Horizon, 1, backend.MaxHorizon),
		inRange("Delay", c.Delay, 0, backend.MaxHorizon),
		c.Runtime.check(),
	)
}

func (c *Config) checkWiring(f Filter) error {
	if f.Target < 0 || f.Target >= c.Channels {
		return fmt.Errorf("its Target is %d; channels run from 0 to %d", f.Target, c.Channels-1)
	}
	for _, in := range f.Inputs {
		if in < 0 || in >= c.Channels {
			return fmt.Errorf("its Inputs hold %d; channels run from 0 to %d", in, c.Channels-1)
		}
		if in == f.Target {
			return fmt.Errorf("channel %d is both its Target and one of its Inputs; leave Inputs empty to predict a channel from its own past", in)
		}
	}
	switch own := len(f.Inputs) == 0; {
	case own && (c.Job == Cancel || c.Job == Classify):
		return fmt.Errorf("it has no Inputs, which the %s job needs", c.Job)
	case own && c.Delay > 0:
		return errors.New("it has no Inputs, which Delay needs; use Horizon for a channel's own past")
	case !own && c.Job == Clean:
		return fmt.Errorf("it has Inputs, but the %s job reads only a channel's own past", c.Job)
	case !own && c.Horizon > 1:
		return errors.New("it has Inputs, but Horizon is only for a channel's own past")
	}
	return nil
}
