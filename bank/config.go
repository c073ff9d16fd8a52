package bank

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Job says what a bank's output holds.
type Job string

// The jobs.
const (
	// Predict gives each filter's prediction of its target, made before that sample is seen. Where repeating the
	// last sample has been better, it gives that. With Filter.Inputs this is system identification.
	Predict Job = "predict"
	// Clean gives each target with its impulses and gaps replaced by their predictions, and every other
	// sample exactly as it was. Its filters read their own past. Recurring sharp waves are left alone.
	Clean Job = "clean"
	// Cancel gives each target less what its Inputs explain, with its offset kept. Where they explain nothing,
	// that is the target as it came. A missing target gives NaN.
	Cancel Job = "cancel"
	// Identify is another name for Predict, where the filters have Inputs.
	Identify Job = "identify"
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
	// Origins is nil or has each channel's. Checkpoints keep them.
	Origins []Origin
	// Roles is nil, or says what Clean and Cancel may do to each channel. It is no part of a checkpoint.
	Roles []Role
	// Filters are the columns of output. Nil is one filter for each channel, on that channel's own past.
	Filters []Filter
	// Job defaults to Predict.
	Job Job
	// Settings apply wherever a Filter's own are zero.
	Settings

	// Array has Clean also judge and repair each channel from the others, which mends damage of any length.
	// The filters must be one for each channel, in order. They clean the channels that have no useful neighbour.
	// The rest is done on the host, whatever the backend.
	//
	// It has Cancel take its reference from the targets. With no Inputs, that is what they all share. With Inputs, which
	// must be the same for all filters, it is the source of the events that those show, and the Settings are not used.
	Array bool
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
	// Mains is the frequency of a hum that Cancel removes from every channel first, with its harmonics. It is in
	// hertz, as SampleRate is, which it needs. The filters may then all be without Inputs, and do nothing more.
	Mains, SampleRate float64
	// Path has Cancel follow a long path, in subbands. Lags that make over 512 taps imply one with no delay. Its filters
	// take no other setting, and without Block.Next its output is late by [Bank.Latency].
	Path Path
	// Coverage has Predict keep a band about each filter's output that holds this share of its samples, such as 0.99.
	// [Block] and [Forecast] give its bounds. The bands are kept on the host, whatever the backend.
	Coverage float64
	// NoForecasts saves Predict the 8 KiB a channel that [Bank.Forecast] needs, and the time to copy each sample there.
	// A checkpoint does not keep it.
	NoForecasts bool

	Runtime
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
	case c.Origins != nil && len(c.Origins) != c.Channels:
		return fmt.Errorf("field Origins has %d origins for %d channels", len(c.Origins), c.Channels)
	case c.Filters != nil && len(c.Filters) == 0:
		return errors.New("field Filters is empty; leave it nil for one filter a channel")
	case c.Job != Predict && c.Job != Clean && c.Job != Cancel && c.Job != Classify:
		return fmt.Errorf("field Job is %q; it must be %s, %s, %s or %s", c.Job, Predict, Clean, Cancel, Classify)
	case c.Horizon > 1 && c.Job != Predict:
		return &SettingError{Field: "Horizon", problem: fmt.Sprintf("the %s job takes no $Horizon", c.Job)}
	}
	return cmp.Or(
		inRange("Horizon", c.Horizon, 1, backend.MaxHorizon),
		inRange("Delay", c.Delay, 0, backend.MaxHorizon),
		c.checkRoles(),
		c.checkArray(),
		c.checkCoverage(),
		c.Runtime.check(),
	)
}
