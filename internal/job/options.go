package job

import (
	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/atomicfile"
	"github.com/rffbank/rffbank/internal/signalfile"
)

// standardStream is the path that stands for standard input or output.
const standardStream = "-"

// Options are what every job takes. A setting that is zero, nil or false was not given: it takes its
// default in a new bank, and the checkpoint's value in a resumed one.
type Options struct {
	Input string
	Read  signalfile.Options
	// Channels is the CH list of --channels.
	Channels string

	Output string
	Write  signalfile.WriteOptions

	// Settings has no Seed, for which zero is a value like any other.
	Settings             bank.Settings
	Seed                 *uint64
	Horizon              int
	Delay                *int
	Textbook, FixedScale bool
	// SettingsFile is the path of --settings. The options above override it.
	SettingsFile string

	Runtime bank.Runtime
	// Block is the rows stepped at a time. Zero suits it to the number of channels.
	Block int
	// Calibrate is the rows that a new bank takes its units from. With zero it finds them as it goes.
	Calibrate int

	State, SaveState string
	Freeze           bool
}

// CheckDestinations refuses outputs that would overwrite an input or one another, or that cannot be
// written. others are the job's files besides Output and the checkpoint; empty ones are skipped.
func (o *Options) CheckDestinations(others ...string) error {
	inputs, outputs := []string{o.Input, o.SettingsFile}, append([]string{o.Output, o.stateDestination()}, others...)
	if o.stateDestination() != o.State || o.SaveState != "" {
		inputs = append(inputs, o.State)
	}
	if err := atomicfile.CheckDistinct(inputs, outputs); err != nil {
		return err
	}
	for i, path := range outputs {
		if path == standardStream && i > 0 {
			return errOnlyOutputStreams
		}
		if path == "" || path == standardStream {
			continue
		}
		trial, err := atomicfile.Create(path)
		if err != nil {
			return err
		}
		trial.Abort()
	}
	return nil
}

// stateDestination is where the state is to be saved, if anywhere.
func (o *Options) stateDestination() string {
	if o.SaveState != "" || o.Freeze {
		return o.SaveState
	}
	return o.State
}
