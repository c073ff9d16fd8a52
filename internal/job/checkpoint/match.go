package checkpoint

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// match returns the saved channel that each of the bank's channels is to be.
func (r Request) match(want, saved bank.Config, input recording.Info) ([]int, error) {
	if was, is := JobOf(saved), JobOf(want); was != is {
		return nil, fmt.Errorf("it was saved by %s, not %s", was, is)
	}
	if len(want.Filters) == 0 {
		return r.matchInputs(want, saved, input)
	}
	if isUnnamed(input) && !r.Chosen && JobOf(want) != bank.Identify && want.Channels != saved.Channels {
		return nil, message.Errorf("it has %d channels and the input has %d, with no names to match them by; choose them with --channels",
			saved.Channels, want.Channels)
	}
	channels, err := matchNames(want.Names, saved.Names)
	if errors.Is(err, errUnknown) && !saved.Array && len(want.Filters[0].Inputs) == 0 && !r.Frozen {
		err = message.Errorf("%w; --add-new would start those that it lacks", err)
	}
	if err != nil {
		return nil, err
	}
	if err := r.compare(want, saved, channels); err != nil {
		return nil, err
	}
	// A channel that has no rows today stays in the bank, for the day when it has.
	listsTargets := r.Chosen || JobOf(want) == bank.Identify || want.Job == bank.Classify
	savedInPlace := !r.Frozen && !r.SavedElsewhere
	if !listsTargets && (savedInPlace || input.Long && len(want.Filters[0].Inputs) == 0) {
		channels = append(channels, pick.Others(channels, saved.Channels)...)
	}
	return channels, nil
}

// matchInputs is match for an input that holds no targets, which are then all of the checkpoint's.
func (r Request) matchInputs(want, saved bank.Config, input recording.Info) ([]int, error) {
	inputs := saved.Filters[0].Inputs
	byPosition := isUnnamed(input) && want.Channels == len(inputs)
	if was := pick.At(saved.Names, inputs); !byPosition && !slices.Equal(was, want.Names) {
		return nil, fmt.Errorf("its inputs are %s, in that order, not %s", phrase.Names(was), phrase.Names(want.Names))
	}
	channels, own := slices.Clone(inputs), pick.All(len(inputs))
	for _, f := range saved.Filters {
		want.Filters = append(want.Filters, bank.Filter{Target: len(channels), Inputs: own})
		channels = append(channels, f.Target)
	}
	return channels, r.compare(want, saved, channels)
}

var errUnknown = errors.New("it has no channel named")

// matchNames returns the index in saved of each name. Channels that share a name are matched in order.
func matchNames(names, saved []string) ([]int, error) {
	unused := make(map[string][]int, len(saved))
	for i, name := range saved {
		unused[name] = append(unused[name], i)
	}
	var indices []int
	var unknown []string
	for _, name := range names {
		if found := unused[name]; len(found) > 0 {
			indices, unused[name] = append(indices, found[0]), found[1:]
		} else {
			unknown = append(unknown, name)
		}
	}
	if unknown != nil {
		return nil, fmt.Errorf("%w %s; its %d channels are %s", errUnknown, phrase.Names(unknown), len(saved), phrase.Names(saved))
	}
	for _, name := range names {
		if len(unused[name]) > 0 {
			return nil, fmt.Errorf("several of its channels are named %q, and they can only be resumed together", name)
		}
	}
	return indices, nil
}

// JobOf names the command that runs a bank. To the bank, identifying is predicting from other channels.
func JobOf(c bank.Config) bank.Job {
	if c.Job == bank.Predict && (len(c.Filters) == 0 || len(c.Filters[0].Inputs) > 0) {
		return bank.Identify
	}
	return c.Job
}

// columnName is what recording calls a channel that has no name.
func columnName(index int) string { return "ch" + strconv.Itoa(index) }

func isUnnamed(input recording.Info) bool {
	return !slices.ContainsFunc(input.Channels, func(c recording.Channel) bool { return c.Name != columnName(c.Index) })
}
