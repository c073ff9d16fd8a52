// Package job runs a request on a recording. A [Spec] is the request, and a [Runner] is the job as it runs.
package job

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/job/checkpoint"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording"
)

// Spec is a request as plain data. Flags, Python's keywords and package stream each fill one.
type Spec struct {
	Task
	Options
}

// The jobs. Package bank describes each.
const (
	Predict  = bank.Predict
	Clean    = bank.Clean
	Cancel   = bank.Cancel
	Identify = bank.Identify
	Classify = bank.Classify
)

// Task is a job, with what sets it apart from the others.
type Task struct {
	Job bank.Job
	// Inputs lists the references of Cancel (--ref), or the inputs of Identify (--input).
	Inputs string
	// Targets lists the targets of Identify (--target), or the label columns of Classify (--label).
	// A frozen run needs none. The other jobs' targets are Options.Channels.
	Targets string

	// Classes (--classes) is nil, or the two classes of every label column.
	Classes []string
	// Scores (--scores) has Classify write the scores, whose signs are the classes, in place of labels.
	Scores bool

	// Offline (--offline) lets Clean, Cancel or Identify use the whole recording for every row. The input must be a file.
	Offline bool
	// Live (--live) has Clean judge each sample of a file as it would on a pipe, without the rows that follow.
	Live bool
	// Mains (--mains) is the frequency of a hum for Cancel to remove, in hertz. It then needs no Inputs.
	Mains float64
	// Array (--array) has Clean also judge and repair each channel from the others.
	Array bool
	// Events (--events) is empty, or a table in which to list the samples that Clean changes, or an Array's stretches of damage.
	Events string
	// Ahead (--ahead) has Predict write only so many rows that follow the input's end.
	Ahead int
	// Each of these is empty, or a file shaped like the output for Predict or Identify to write. They are as in
	// bank.Block (--deviations, --z-scores, --lower, --upper). The bounds need Options.Coverage.
	Deviations, ZScores, Lower, Upper string
	// Report (--report) is empty, or an HTML page to write. Title heads it, and defaults to the input's name.
	Report, Title string
}

func (t Task) check() error {
	wired := t.Job == Cancel || t.Job == Identify
	switch {
	case !slices.Contains([]bank.Job{Predict, Clean, Cancel, Identify, Classify}, t.Job):
		return fmt.Errorf("the job is %q; it must be predict, clean, cancel, identify or classify", t.Job)
	case t.Job == Cancel && t.Inputs == "" && t.Mains == 0 && !t.Array:
		return message.Errorf("there is nothing to cancel; name the reference channels with --ref, or give --array or --mains")
	case t.Job == Identify && t.Inputs == "":
		return message.Errorf("--input is empty; name the channels that go into the system")
	case t.Inputs != "" && !wired:
		return fmt.Errorf("%s takes no Inputs; only cancel and identify do", t.Job)
	case t.Targets != "" && t.Job != Identify && t.Job != Classify:
		return fmt.Errorf("%s takes no Targets; list its channels in Options.Channels", t.Job)
	case t.Events != "" && t.Job != Clean:
		return fmt.Errorf("%s lists no Events; only clean does", t.Job)
	}
	return t.checkForecasting()
}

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
	// SaveEvery (--save-every) is 0, or how often to save while writing to standard output. Such a checkpoint has the
	// rows that have been written.
	SaveEvery time.Duration
	// AddNew (--add-new) starts a filter for each channel or series that the checkpoint lacks.
	AddNew bool
	// Freeze (--freeze) uses the checkpoint without learning, and leaves it as it is.
	Freeze bool
	// SameUnits (--same-units) lets a frozen model take samples far larger or smaller than it learned from.
	SameUnits bool

	// Monitor is nil, or hears of the run as it goes.
	Monitor Monitor
}

const usualCalibrationRows = 1000

func (o *Options) calibrationRows() int { return max(cmp.Or(o.Calibrate, usualCalibrationRows), 0) }

func (o *Options) checkpoint() checkpoint.Request {
	return checkpoint.Request{
		Path: o.State, Files: o.Read.Arrays, Frozen: o.Freeze, SavedElsewhere: o.SaveState != "", Chosen: o.Channels != "",
		SeedGiven: o.Seed != nil, DelayGiven: o.Delay != nil, AddNew: o.AddNew,
	}
}

// stateDestination is where the state is to be saved, if anywhere.
func (o *Options) stateDestination() string {
	if o.SaveState != "" || o.Freeze || o.Read.Arrays.IsLent(o.State) {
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
