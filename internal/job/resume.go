package job

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/signalfile"
)

// readCheckpoint returns the configuration in the --state file, or nil if the job starts afresh.
func (o *Options) readCheckpoint() (*bank.Config, error) {
	if o.State == "" {
		if o.Freeze {
			return nil, errors.New("--freeze uses a trained bank; name its checkpoint with --state")
		}
		return nil, nil
	}
	file, err := os.Open(o.State)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && o.Freeze:
		return nil, fmt.Errorf("--freeze uses a trained bank, and %s does not exist; make it by running once without --freeze", o.State)
	case missing && o.SaveState != "":
		return nil, fmt.Errorf("%s does not exist; to start a new bank, give only one of --state and --save-state", o.State)
	case missing:
		return nil, nil
	case err != nil:
		return nil, err
	}
	defer file.Close()
	saved, err := bank.ReadConfig(file)
	if err != nil {
		return nil, o.refusal(err)
	}
	if saved.Names == nil {
		return nil, o.refusal(errors.New("its channels have no names to match the input's by; set Config.Names in the program that saves it"))
	}
	takeVerdicts(&saved)
	return &saved, nil
}

// resume loads the part of the checkpoint that the input is for, with its channels in the input's order.
func (o *Options) resume(want, saved bank.Config, input signalfile.Info) (*bank.Bank, error) {
	channels, err := o.match(want, saved, input)
	if err != nil {
		return nil, o.refusal(err)
	}
	file, err := os.Open(o.State)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	b, err := bank.Load(bufio.NewReader(file), bank.LoadOptions{Runtime: want.Runtime, Channels: channels})
	if err != nil {
		return nil, fmt.Errorf("cannot resume from %s: %w", o.State, InFlags(err))
	}
	return b, nil
}

func (o *Options) refusal(err error) error {
	return fmt.Errorf("cannot resume from %s: %w. The file is unchanged; to start afresh, give --state a new name", o.State, err)
}

// match returns the saved channel that each of the bank's channels is to be.
func (o *Options) match(want, saved bank.Config, input signalfile.Info) ([]int, error) {
	if was, is := command(saved), command(want); was != is {
		return nil, fmt.Errorf("it was saved by %s, not %s", was, is)
	}
	if len(want.Filters) == 0 {
		return o.matchInputs(want, saved, input)
	}
	if isUnnamed(input) && o.Channels == "" && command(want) != string(Identify) && want.Channels != saved.Channels {
		return nil, fmt.Errorf("it has %d channels and the input has %d, with no names to match them by; choose them with --channels",
			saved.Channels, want.Channels)
	}
	channels, err := matchNames(want.Names, saved.Names)
	if err != nil {
		return nil, err
	}
	if err := o.compare(want, saved, channels); err != nil {
		return nil, err
	}
	// A series that has no rows today stays in the bank, standing still, for the day when it has.
	if input.Long && o.Channels == "" && len(want.Filters[0].Inputs) == 0 {
		channels = append(channels, unlisted(channels, saved.Channels)...)
	}
	return channels, nil
}

// matchInputs is match for an input that holds no targets, which are then all of the checkpoint's.
func (o *Options) matchInputs(want, saved bank.Config, input signalfile.Info) ([]int, error) {
	inputs := saved.Filters[0].Inputs
	byPosition := isUnnamed(input) && want.Channels == len(inputs)
	if was := pick(saved.Names, inputs); !byPosition && !slices.Equal(was, want.Names) {
		return nil, fmt.Errorf("its inputs are %s, in that order, not %s", abridge(was), abridge(want.Names))
	}
	channels, own := slices.Clone(inputs), make([]int, len(inputs))
	for i := range own {
		own[i] = i
	}
	for _, f := range saved.Filters {
		want.Filters = append(want.Filters, bank.Filter{Target: len(channels), Inputs: own})
		channels = append(channels, f.Target)
	}
	return channels, o.compare(want, saved, channels)
}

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
		return nil, fmt.Errorf("it has no channel named %s; its %d channels are %s", abridge(unknown), len(saved), abridge(saved))
	}
	for _, name := range names {
		if len(unused[name]) > 0 {
			return nil, fmt.Errorf("several of its channels are named %q, and they can only be resumed together", name)
		}
	}
	return indices, nil
}

// unlisted returns the indices below n that are not in the list.
func unlisted(list []int, n int) []int {
	listed := make([]bool, n)
	for _, i := range list {
		listed[i] = true
	}
	var rest []int
	for i, is := range listed {
		if !is {
			rest = append(rest, i)
		}
	}
	return rest
}

// command names the command that runs a bank. To the bank, identifying is predicting from other channels.
func command(c bank.Config) string {
	if c.Job == bank.Predict && (len(c.Filters) == 0 || len(c.Filters[0].Inputs) > 0) {
		return string(Identify)
	}
	return string(c.Job)
}

// columnName is what signalfile calls a channel that has no name.
func columnName(index int) string { return "ch" + strconv.Itoa(index) }

func isUnnamed(input signalfile.Info) bool {
	return !slices.ContainsFunc(input.Channels, func(c signalfile.Channel) bool { return c.Name != columnName(c.Index) })
}
