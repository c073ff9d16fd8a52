package stream

import (
	"cmp"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/atomicfile"
	"github.com/rffbank/rffbank/recording"
	"github.com/rffbank/rffbank/stream/internal/checkpoint"
)

// standardStream is the path that stands for standard input or output.
const standardStream = "-"

// Options are what every job takes. Only Input and Output are required. A setting that is zero, nil or false
// was not given: it takes its default in a new bank, and the checkpoint's value in a resumed one.
type Options struct {
	// Input and Output are paths, or "-" for a standard stream.
	Input, Output string
	// Read says how to read the input. The job sets its Select, Labels, Classes, Exact and Live.
	Read recording.Options
	// Write gives the output's Format and Stdout. The job sets the rest.
	Write recording.WriteOptions
	// Channels (--channels) lists the channels to work on, such as "0-6,Fp1", or the features of Classify. Empty is all.
	Channels string

	// These are as in bank.Config. Seed replaces Settings.Seed, since zero is a seed like any other.
	Settings             bank.Settings
	Seed                 *uint64
	Horizon              int
	Delay                *int
	Textbook, FixedScale bool
	Coverage             float64
	Runtime              bank.Runtime
	// SettingsFile (--settings) is a file from rffbank tune. The settings above override it.
	SettingsFile string

	// Block (--block) is the rows stepped at a time. Zero suits it to the number of channels.
	Block int
	// Calibrate (--calibrate) is the first rows, from which a new bank takes its units. It defaults to 1000.
	// With bank.Off, the bank finds them as it goes and no output waits.
	Calibrate int

	// State (--state) is a checkpoint to resume from if it exists, and to save to at the end.
	State string
	// SaveState (--save-state) is where to save instead.
	SaveState string
	// SaveEvery (--save-every) is 0, or how often to save while running. Such a checkpoint has the rows that have been
	// passed to the output, though a file of them appears only at the end.
	SaveEvery time.Duration
	// AddNew (--add-new) starts a filter for each channel or series that the checkpoint lacks.
	AddNew bool
	// Freeze (--freeze) uses the checkpoint without learning, and leaves it as it is.
	Freeze bool

	// Monitor is nil, or hears of the run as it goes.
	Monitor Monitor
}

func (o *Options) calibrationRows() int {
	const usual = 1000
	return max(cmp.Or(o.Calibrate, usual), 0)
}

func (o *Options) checkpoint() checkpoint.Request {
	return checkpoint.Request{
		Path: o.State, Frozen: o.Freeze, SavedElsewhere: o.SaveState != "", Chosen: o.Channels != "",
		SeedGiven: o.Seed != nil, DelayGiven: o.Delay != nil, AddNew: o.AddNew,
	}
}

// stateDestination is where the state is to be saved, if anywhere.
func (o *Options) stateDestination() string {
	if o.SaveState != "" || o.Freeze {
		return o.SaveState
	}
	return o.State
}

// files lists what a task reads and writes.
func (o *Options) files(t Task) atomicfile.Plan {
	plan := atomicfile.Plan{
		Inputs: append(recording.Files(o.Input, o.Read.Format), o.SettingsFile),
		Output: o.Output, Others: []string{o.stateDestination(), t.Events, t.Report, t.Deviations, t.ZScores, t.Lower, t.Upper},
		Stdin: o.Read.Stdin, Stdout: o.Write.Stdout, NotFiles: o.Read.Arrays.Paths(),
	}
	if o.Freeze || o.SaveState != "" {
		plan.Inputs = append(plan.Inputs, o.State)
	}
	return plan
}
