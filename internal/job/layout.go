package job

import (
	"context"
	"maps"
	"slices"

	"github.com/rffbank/rffbank/recording"
)

// Layout is what a task does with its input's channels, each given by its index in the input.
type Layout struct {
	// Channels are those that are read, in the order in which the bank takes them.
	Channels []int `json:"channels"`
	// Targets are those that are written, and Inputs the references or inputs that each filter reads.
	Targets []int `json:"targets"`
	Inputs  []int `json:"inputs"`
	// Named are those that Options.Channels gives one by one, and so are never taken for triggers.
	Named []int `json:"named"`
	// Triggers are the targets that pass through because of their labels.
	Triggers []int `json:"triggers"`

	// Exact is set if the output has the input's sample type, and keeps every digit of a sample that is unchanged.
	Exact bool `json:"exact"`
	// Calibrate is the rows that a new bank sees before it steps.
	Calibrate int `json:"calibrate"`
}

// Describe returns a task's layout, so that its channels can be shared out. It makes no bank and writes nothing.
func Describe(ctx context.Context, s Spec) (Layout, error) {
	t, o := s.Task, s.Options
	r, err := openRun(ctx, t, &o)
	if err != nil {
		return Layout{}, err
	}
	defer r.input.Close()
	possible, err := r.findTriggers(ctx)
	if err != nil {
		return Layout{}, err
	}
	return r.layout(possible)
}

// openRun starts a run that writes no file. Close its input when done.
func openRun(ctx context.Context, t Task, o *Options) (*run, error) {
	o.Read.Live = false
	if err := t.checkOffline(o); err != nil {
		return nil, err
	}
	in, err := t.open(ctx, o)
	if err != nil {
		return nil, err
	}
	return &run{task: t, options: o, input: in, journal: journal{monitor: o.Monitor}}, nil
}

func (r *run) layout(possible possibleTriggers) (Layout, error) {
	in := r.input
	channels := in.Info().Channels
	named, err := in.Named(r.options.Channels)
	l := Layout{
		Targets: indicesOf(channels, in.wiring.targets), Inputs: indicesOf(channels, in.wiring.inputs),
		Named: slices.Sorted(maps.Keys(named)), Triggers: indicesOf(channels, possible.labelled),
		Exact: r.task.Job == Clean || len(possible.labelled) > 0, Calibrate: r.options.calibrationRows(),
	}
	for _, c := range channels {
		l.Channels = append(l.Channels, c.Index)
	}
	return l, err
}

// indicesOf returns the index in the input of each of some columns.
func indicesOf(channels []recording.Channel, columns []int) []int {
	indices := make([]int, len(columns))
	for i, column := range columns {
		indices[i] = channels[column].Index
	}
	return indices
}
