package recording

import (
	"errors"
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/chlist"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// choose selects the channels that the options name. labels has the classes of each in Options.Labels.
func (r *Reader) choose(options Options, labels []*format.Labels) error {
	all := r.source.Info.Channels
	indices, labelled, err := resolve(all, options.Select, options.Labels)
	if err != nil {
		return err
	}
	r.chosen = format.Selection{Indices: indices, Whole: len(indices) == len(all) && slices.IsSorted(indices)}
	channels := pick.At(all, indices)
	if labelled != nil {
		r.chosen.Labels = make([]*format.Labels, len(indices))
	}
	for i, index := range labelled {
		column := slices.Index(indices, index)
		r.chosen.Labels[column], channels[column].Classes = labels[i], labels[i].Classes()
		channels[column].Sorted = labels[i].Sorted()
	}
	if err := checkOneRate(channels); err != nil {
		return err
	}
	r.selected = r.source.Info
	format.SetChannels(&r.selected, channels)
	if r.rows = r.selected.Rows; r.rows == 0 {
		return errors.New("it holds no samples")
	}

	var leftOut []string
	for index, read := range pick.Mask(indices, len(all)) {
		if !read && all[index].Text && !slices.Contains(r.selected.Time, all[index].Name) {
			leftOut = append(leftOut, all[index].Name)
		}
	}
	r.selected.Notes = append(slices.Clip(r.selected.Notes), format.LeftOut(leftOut)...)
	r.checks.start(r.source, len(channels))
	return nil
}

// resolve returns the channels that some lists name, and those among them that a list of labels names.
func resolve(channels []Channel, lists []string, labels string) (indices, labelled []int, err error) {
	finder := chlist.NewFinder(channels)
	if labels != "" {
		if labelled, err = finder.Resolve(labels); err != nil {
			return nil, nil, err
		}
	}
	if len(lists) == 0 {
		lists = []string{""}
	}
	for _, list := range lists {
		named, err := finder.Resolve(list)
		if err != nil {
			return nil, nil, err
		}
		if list == "" {
			named = slices.DeleteFunc(named, func(index int) bool { return channels[index].Text && !slices.Contains(labelled, index) })
		}
		indices = append(indices, named...)
	}
	indices = chlist.WithoutRepeats(append(indices, labelled...))
	if len(indices) == 0 {
		return nil, nil, errors.New("none of its columns holds numbers")
	}
	return indices, labelled, nil
}

// Columns returns the block columns of a channel list, in the list's order. An empty list gives all.
func (r *Reader) Columns(list string) ([]int, error) {
	if list == "" {
		return pick.All(len(r.chosen.Indices)), nil
	}
	all := r.source.Info.Channels
	indices, err := chlist.NewFinder(all).Resolve(list)
	if err != nil {
		return nil, readFailure(r.in.Path, err)
	}
	columnOf := slices.Repeat([]int{-1}, len(all))
	for column, index := range r.chosen.Indices {
		columnOf[index] = column
	}
	for _, index := range indices {
		if columnOf[index] < 0 {
			return nil, readFailure(r.in.Path, message.Errorf("channel %d (%s) is not being read; add it to --channels", index, all[index].Name))
		}
	}
	return pick.At(columnOf, indices), nil
}

// Named returns the set of channels, by Channel.Index, that a channel list gives one by one: by name or by
// index, and not as part of a range or a pattern.
func (r *Reader) Named(list string) (map[int]bool, error) {
	if list == "" {
		return nil, nil
	}
	singles, err := chlist.NewFinder(r.source.Info.Channels).Singles(list)
	if err != nil {
		return nil, readFailure(r.in.Path, err)
	}
	named := map[int]bool{}
	for _, index := range singles {
		named[index] = true
	}
	return named, nil
}

// checkOneRate refuses channels that cannot share rows.
func checkOneRate(channels []Channel) error {
	if !slices.ContainsFunc(channels, func(c Channel) bool { return c.Rate != channels[0].Rate }) {
		return nil
	}
	var rates []float64
	byRate := map[float64][]Channel{}
	for _, c := range channels {
		if byRate[c.Rate] == nil {
			rates = append(rates, c.Rate)
		}
		byRate[c.Rate] = append(byRate[c.Rate], c)
	}
	err := message.Errorf("the channels have different sample rates; choose channels of one rate with --channels:")
	for _, rate := range rates {
		var indices []int
		for _, c := range byRate[rate] {
			indices = append(indices, c.Index)
		}
		err = message.Errorf("%w\n  %.6g Hz: --channels %s  (%s)", err, rate, chlist.Spell(indices), phrase.List(format.Names(byRate[rate])))
	}
	return err
}
