package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/signalfile"
	"github.com/rffbank/rffbank/internal/summary"
)

// The jobs that Run does.
const (
	Predict  = summary.Predict
	Clean    = summary.Clean
	Cancel   = summary.Cancel
	Identify = summary.Identify
)

// Task is what sets one job apart from the others.
type Task struct {
	Job summary.Job
	// Inputs is the CH list of Cancel's references or Identify's inputs, and Targets that of Identify's
	// targets. The other jobs' targets are Options.Channels.
	Inputs, Targets string
	// Events, for Clean, and Report are files to write, or empty.
	Events, Report string
	// Title heads the report. It defaults to the input's name.
	Title string
}

// BankJob returns the job as the bank knows it.
func (t Task) BankJob() bank.Job {
	if t.Job == Identify {
		return bank.Predict
	}
	return bank.Job(t.Job)
}

// Open opens the channels that the task reads, and wires them. Close the reader when done.
// A frozen Identify has no targets if the input has none.
func (t Task) Open(ctx context.Context, o *Options) (*signalfile.Reader, Wiring, error) {
	targets := o.Channels
	if t.Job == Identify {
		targets = t.Targets
	}
	if t.Job == Identify && o.Channels != "" {
		return nil, Wiring{}, errors.New("identify reads only the channels of --input and --target; leave out --channels")
	}
	if t.Job == Identify && targets == "" {
		return t.openInputs(ctx, o)
	}

	read := o.Read
	read.Select, read.Exact = []string{targets}, t.Job == Clean
	if t.Inputs != "" {
		read.Select = append(read.Select, t.Inputs)
	}
	r, err := Open(ctx, o.Input, read)
	if err != nil {
		if t.Job == Identify && o.Freeze && errors.Is(err, signalfile.ErrNoChannel) && o.Input != standardStream && o.isSavedTargets(targets) {
			return t.openInputs(ctx, o)
		}
		return nil, Wiring{}, err
	}
	w, err := Wire(r, targets, t.Inputs)
	if err == nil && t.Job == Identify {
		err = checkApart(r, targets, w)
	}
	if err != nil {
		r.Close()
		return nil, w, err
	}
	return r, w, nil
}

// checkApart refuses a listed target that Wire left out because it is an input.
func checkApart(r *signalfile.Reader, targets string, w Wiring) error {
	listed, err := r.Columns(targets)
	if err != nil || len(listed) == len(w.Targets) {
		return err
	}
	both := slices.DeleteFunc(listed, func(c int) bool { return !slices.Contains(w.Inputs, c) })
	return fmt.Errorf("--input and --target both list %s; a channel can be only one of them", abridge(pick(names(r), both)))
}

func (t Task) openInputs(ctx context.Context, o *Options) (*signalfile.Reader, Wiring, error) {
	if !o.Freeze {
		return nil, Wiring{}, errors.New("identify needs --target to learn from; only --freeze works without one")
	}
	read := o.Read
	read.Select = []string{t.Inputs}
	r, err := Open(ctx, o.Input, read)
	return r, Wiring{}, err
}

// isSavedTargets reports whether a CH list names the checkpoint's targets, so that the command which
// trained a model also applies it to a file without them.
func (o *Options) isSavedTargets(list string) bool {
	saved, err := o.readCheckpoint()
	if err != nil {
		return false
	}
	var targets []string
	for _, f := range saved.Filters {
		targets = append(targets, saved.Names[f.Target])
	}
	return listsNames(list, targets)
}

// listsNames reports whether a CH list is exactly these names, or the indices that stand for them.
func listsNames(list string, names []string) bool {
	return slices.EqualFunc(names, strings.Split(list, ","), func(name, item string) bool { return name == item || name == "ch"+item })
}
