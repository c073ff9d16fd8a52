package job

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording"
)

// input is an open recording, with the bank that a task asks for on it.
type input struct {
	*recording.Reader
	wiring wiring
	// config has one channel for each of the reader's columns.
	config bank.Config
	// named has the index of each channel that the spec lists by itself.
	named map[int]bool
	// centred is set if the reader takes the channels' offsets off. sorted is empty, or says which classes are in long runs.
	centred bool
	sorted  string
	// survey is nil, or has the first rows of a file, from before any was stepped.
	survey *pathSurvey
	// history is nil unless the input is one of many that a runner is given in turn.
	history *recording.History
	// isFirst is set for the first such input of a bank that was not calibrated, and so has no offsets yet.
	isFirst bool
	// admit is nil, or refuses a series of a live table.
	admit func(name string) error
}

// open opens the channels that the task reads. Close the input when done.
func (s *Spec) open(ctx context.Context) (*input, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if s.Job == Classify {
		return s.openLabelled(ctx)
	}
	targets := s.Channels
	if s.Job == Identify {
		targets = s.Targets
	}
	if s.Job == Identify && s.Channels != "" {
		return nil, message.Errorf("identify reads only the channels of --input and --target; leave out --channels")
	}
	if s.Job == Identify && targets == "" {
		return s.openWithoutTargets(ctx)
	}

	read := s.Read
	read.Select, read.Exact = []string{targets}, s.Job == Clean
	if s.Inputs != "" {
		read.Select = append(read.Select, s.Inputs)
	}
	in, err := s.openWired(ctx, read, func(r *recording.Reader) (wiring, error) { return s.wire(r, targets) })
	if s.Job == Identify && s.mayReopenWithoutTargets(err) && s.isSavedTargets(targets) {
		return s.openWithoutTargets(ctx)
	}
	return in, err
}

// openWithoutTargets is for a frozen Identify, whose targets are then the checkpoint's.
func (s *Spec) openWithoutTargets(ctx context.Context) (*input, error) {
	if !s.Freeze {
		return nil, message.Errorf("identify needs --target to learn from; only --freeze works without one")
	}
	read := s.Read
	read.Select = []string{s.Inputs}
	return s.openWired(ctx, read, func(*recording.Reader) (wiring, error) { return wiring{}, nil })
}

func (s *Spec) openWired(ctx context.Context, read recording.Options, wire func(*recording.Reader) (wiring, error)) (*input, error) {
	r, err := interrupt.Call(ctx, func() (*recording.Reader, error) { return recording.Open(s.Input, read) })
	if err != nil {
		return nil, err
	}
	in := &input{Reader: r}
	in.wiring, err = wire(r)
	if err == nil && r.Info().Live {
		// Its series are yet to be seen.
		in.config, err = s.config(nil, wiring{})
	} else if err == nil {
		in.config, err = s.config(names(r), in.wiring)
	}
	if err == nil {
		err = in.assignRoles(s)
	}
	if err == nil && s.Mains != 0 {
		in.config.Mains, in.config.SampleRate = s.Mains, r.Info().Rate
		if !(in.config.SampleRate > 0) {
			err = message.Errorf("--mains needs the sample rate, which the input does not give; add --sample-rate")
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
