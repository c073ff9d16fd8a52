package job

import (
	"context"
	"maps"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/stage/hindsight"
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
	// Auxiliary are those that pass through because they are not data.
	Auxiliary []int `json:"auxiliary"`

	// Exact is set if the output has the input's sample type, and keeps every digit of a sample that is unchanged.
	Exact bool `json:"exact"`
	// Calibrate is the rows that a new bank sees before it steps.
	Calibrate int `json:"calibrate"`
	// Lookahead is the rows after a piece of the input that a run on that piece must be shown, to give the bits of a whole run.
	Lookahead int `json:"lookahead"`
}

// Describe returns a task's layout, so that its channels can be shared out. It makes no bank and writes nothing.
func Describe(ctx context.Context, s Spec) (Layout, error) {
	s.Read.Live = false
	if err := s.checkOffline(); err != nil {
		return Layout{}, err
	}
	in, err := s.open(ctx)
	if err != nil {
		return Layout{}, err
	}
	defer in.Close()
	return in.layout(&s), nil
}

func (in *input) layout(s *Spec) Layout {
	channels := in.Info().Channels
	l := Layout{
		Targets: indicesOf(channels, in.wiring.targets), Inputs: indicesOf(channels, in.wiring.inputs),
		Named: slices.Sorted(maps.Keys(in.named)), Triggers: []int{}, Auxiliary: []int{}, Calibrate: s.calibrationRows(),
	}
	for _, c := range channels {
		l.Channels = append(l.Channels, c.Index)
	}
	for column, role := range in.config.Roles {
		switch role {
		case bank.PassedThrough:
			l.Triggers = append(l.Triggers, channels[column].Index)
		case bank.Auxiliary:
			l.Auxiliary = append(l.Auxiliary, channels[column].Index)
		}
	}
	if s.Job == Clean && !s.Live {
		l.Lookahead = hindsight.Rows
	}
	in.allowForPath(&l)
	l.Exact = s.Job == Clean || len(l.Triggers)+len(l.Auxiliary) > 0
	return l
}

// indicesOf returns the index in the input of each of some columns.
func indicesOf(channels []recording.Channel, columns []int) []int {
	indices := make([]int, len(columns))
	for i, column := range columns {
		indices[i] = channels[column].Index
	}
	return indices
}
