package job

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/recording"
)

// input is an open recording, with the bank that a task asks for on it.
type input struct {
	*recording.Reader
	wiring wiring
	// config has one channel for each of the reader's columns.
	config bank.Config
}

// open opens the channels that the task reads. Close the input when done.
func (t Task) open(ctx context.Context, o *Options) (*input, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	if t.Job == Classify {
		return t.openLabelled(ctx, o)
	}
	targets := o.Channels
	if t.Job == Identify {
		targets = t.Targets
	}
	if t.Job == Identify && o.Channels != "" {
		return nil, errors.New("identify reads only the channels of --input and --target; leave out --channels")
	}
	if t.Job == Identify && targets == "" {
		return t.openWithoutTargets(ctx, o)
	}

	read := o.Read
	read.Select, read.Exact = []string{targets}, t.Job == Clean
	if t.Inputs != "" {
		read.Select = append(read.Select, t.Inputs)
	}
	in, err := t.openWired(ctx, o, read, func(r *recording.Reader) (wiring, error) { return t.wire(r, targets) })
	if t.Job == Identify && o.mayReopenWithoutTargets(err) && o.isSavedTargets(targets) {
		return t.openWithoutTargets(ctx, o)
	}
	return in, err
}

// openWithoutTargets is for a frozen Identify, whose targets are then the checkpoint's.
func (t Task) openWithoutTargets(ctx context.Context, o *Options) (*input, error) {
	if !o.Freeze {
		return nil, errors.New("identify needs --target to learn from; only --freeze works without one")
	}
	read := o.Read
	read.Select = []string{t.Inputs}
	return t.openWired(ctx, o, read, func(*recording.Reader) (wiring, error) { return wiring{}, nil })
}

func (t Task) openWired(ctx context.Context, o *Options, read recording.Options, wire func(*recording.Reader) (wiring, error)) (*input, error) {
	r, err := interrupt.Call(ctx, func() (*recording.Reader, error) { return recording.Open(o.Input, read) })
	if err != nil {
		return nil, err
	}
	in := &input{Reader: r}
	in.wiring, err = wire(r)
	if err == nil && r.Info().Live {
		// Its series are yet to be seen.
		in.config, err = t.config(o, nil, wiring{})
	} else if err == nil {
		in.config, err = t.config(o, names(r), in.wiring)
	}
	if err == nil && t.Mains != 0 {
		in.config.Mains, in.config.SampleRate = t.Mains, r.Info().Rate
		if !(in.config.SampleRate > 0) {
			err = errors.New("--mains needs the sample rate, which the input does not give; add --sample-rate")
		}
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return in, nil
}

// mayReopenWithoutTargets lets the command that trained a model also apply it to a file that lacks the targets.
func (o *Options) mayReopenWithoutTargets(err error) bool {
	return errors.Is(err, recording.ErrNoChannel) && o.Freeze && o.Input != standardStream
}

// isSavedTargets reports whether a channel list names the checkpoint's targets.
func (o *Options) isSavedTargets(list string) bool {
	saved, err := o.checkpoint().Read()
	if err != nil {
		return false
	}
	var targets []string
	for _, f := range saved.Filters {
		targets = append(targets, saved.Names[f.Target])
	}
	return listsNames(list, targets)
}

// listsNames reports whether a channel list is exactly these names, or the indices that stand for them.
func listsNames(list string, names []string) bool {
	return slices.EqualFunc(names, strings.Split(list, ","), func(name, item string) bool { return name == item || name == "ch"+item })
}

// names returns the name of each column of the reader's blocks.
func names(r *recording.Reader) []string {
	channels := r.Info().Channels
	list := make([]string, len(channels))
	for i, c := range channels {
		list[i] = c.Name
	}
	return list
}
