package stream

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/bank"
)

// Job says what the output holds.
type Job string

// The jobs.
const (
	// Predict writes each sample's prediction from its channel's past.
	Predict Job = "predict"
	// Clean writes the input with its impulses and gaps replaced.
	Clean Job = "clean"
	// Cancel writes each channel less what the Inputs explain.
	Cancel Job = "cancel"
	// Identify writes the estimate of the Targets from the Inputs.
	Identify Job = "identify"
	// Classify writes each row's predicted label.
	Classify Job = "classify"
)

// Task is a job, with what sets it apart from the others.
type Task struct {
	Job Job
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
	case !slices.Contains([]Job{Predict, Clean, Cancel, Identify, Classify}, t.Job):
		return fmt.Errorf("the job is %q; it must be predict, clean, cancel, identify or classify", t.Job)
	case t.Job == Cancel && t.Inputs == "" && t.Mains == 0:
		return errors.New("there is nothing to cancel; name the reference channels with --ref, or give --mains")
	case t.Job == Identify && t.Inputs == "":
		return errors.New("--input is empty; name the channels that go into the system")
	case t.Inputs != "" && !wired:
		return fmt.Errorf("%s takes no Inputs; only cancel and identify do", t.Job)
	case t.Targets != "" && t.Job != Identify && t.Job != Classify:
		return fmt.Errorf("%s takes no Targets; list its channels in Options.Channels", t.Job)
	case t.Events != "" && t.Job != Clean:
		return fmt.Errorf("%s lists no Events; only clean does", t.Job)
	}
	return t.checkForecasting()
}

// bankJob returns the job as the bank knows it.
func (t Task) bankJob() bank.Job {
	if t.Job == Identify {
		return bank.Predict
	}
	return bank.Job(t.Job)
}
