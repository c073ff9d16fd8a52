package cli

import (
	"cmp"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/stream"
)

var flagGroups = kong.Groups{
	"filter": "The filters (sizes are in deviations of a channel):",
	"held":   "The filters (a setting that is given is held fixed; the defaults are where the search starts):",
	"errors": "The errors to expect (each file is shaped like the output):",
	"state":  "Checkpoints:",
	"run":    "Where and how it runs:",
	"read":   "Reading the input (worked out from the file unless told):",
}

// filterFlags are the settings of the filters. Their defaults are the bank's, or a checkpoint's.
type filterFlags struct {
	// describeSettings completes the flags of these. The seed has its own, since zero is a seed too.
	Settings   bank.Settings `embed:""`
	NoRepair   bool          `help:"Take no sample for an impulse."`
	Seed       *uint64       `placeholder:"N" help:"Picks the random features (0)."`
	Calibrate  rowCount      `placeholder:"N" default:"1000" help:"Rows to take each channel's units from (1000). With 0 no output waits for them."`
	FixedScale bool          `help:"Keep those units even if a channel's level or gain moves far."`
	Textbook   bool          `help:"The filter as published: no calibration, linear terms, repair or ridge, and a bandwidth of 1."`
}

func (f *filterFlags) apply(o *stream.Options) {
	o.Settings = f.Settings
	if f.NoRepair {
		o.Settings.Threshold = bank.Off
	}
	o.Seed, o.Calibrate, o.FixedScale, o.Textbook = f.Seed, cmp.Or(int(f.Calibrate), bank.Off), f.FixedScale, f.Textbook
}

// stateFlags carry a bank from one run to the next.
type stateFlags struct {
	State     string        `placeholder:"FILE" help:"Resume from this checkpoint if it exists, and save to it at the end."`
	SaveState string        `placeholder:"FILE" help:"Save here instead, and leave the --state file as it is."`
	SaveEvery time.Duration `placeholder:"DURATION" help:"Also save this often while running, such as 30s or 5m."`
	AddNew    bool          `help:"Start a filter for each series or channel that the --state checkpoint lacks."`
	Freeze    bool          `help:"Use the --state checkpoint without learning, and leave it as it is."`
}

func (f *stateFlags) apply(o *stream.Options) {
	o.State, o.SaveState, o.Freeze = f.State, f.SaveState, f.Freeze
	o.SaveEvery, o.AddNew = f.SaveEvery, f.AddNew
}

// backendFlags say where a bank runs.
type backendFlags struct {
	Backend        string `default:"auto" enum:"auto,cpu,gpu,reference" placeholder:"NAME" help:"auto (the GPU if it can, else the CPU), cpu, gpu or reference."`
	Threads        count  `placeholder:"N" help:"Threads that filter (one a core)."`
	InstructionSet string `placeholder:"NAME" help:"avx512, avx2, neon or portable (the best that the processor has)."`
	Devices        []int  `placeholder:"N" help:"The GPUs to use, such as 0,1 (all)."`
}

func (f *backendFlags) apply(o *stream.Options) {
	o.Runtime = bank.Runtime{Backend: bank.Backend(f.Backend), Threads: int(f.Threads), InstructionSet: f.InstructionSet, Devices: f.Devices}
}

// runtimeFlags say where and how a job runs.
type runtimeFlags struct {
	backendFlags
	Block count `placeholder:"N" help:"Rows filtered at a time (512, or fewer if very wide). The output does not depend on it."`
}

func (f *runtimeFlags) apply(o *stream.Options) {
	f.backendFlags.apply(o)
	o.Block = int(f.Block)
}

// jobFlags are common to the commands that pass a file through a bank.
type jobFlags struct {
	outputFlags
	channelFlags
	Settings   string       `group:"filter" placeholder:"FILE" help:"Each channel's settings, as tune wrote them. The flags below override them."`
	Filters    filterFlags  `embed:"" group:"filter"`
	Checkpoint stateFlags   `embed:"" group:"state"`
	Runtime    runtimeFlags `embed:"" group:"run"`
	inputFlags
}

func (f *jobFlags) options(s *session) stream.Options {
	o := stream.Options{Input: f.In, Read: f.read(s), Channels: string(f.Channels), Output: f.Output, Write: f.write(s), SettingsFile: f.Settings}
	f.Filters.apply(&o)
	f.Checkpoint.apply(&o)
	f.Runtime.apply(&o)
	return o
}
