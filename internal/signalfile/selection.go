package signalfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// selection is the channels that a reader delivers.
type selection struct {
	indices []int         // the file's index of each block column
	whole   bool          // every channel, in the file's order
	labels  []*dictionary // by block column, nil for a signal; nil without labels
}

// newSelection gives the label channels the surveyed dictionaries, or empty ones if that is nil.
func newSelection(channels []Channel, lists []string, labels string, surveyed []*dictionary) (selection, error) {
	if len(lists) == 0 {
		lists = []string{""}
	}
	var s selection
	var labelled []int
	finder := newChannelFinder(channels)
	if labels != "" {
		var err error
		if labelled, err = finder.resolve(labels); err != nil {
			return s, err
		}
	}
	for _, list := range lists {
		indices, err := finder.resolve(list)
		if err != nil {
			return s, err
		}
		if list == "" {
			indices = slices.DeleteFunc(indices, func(index int) bool { return channels[index].Text && !slices.Contains(labelled, index) })
		}
		s.indices = append(s.indices, indices...)
	}
	if s.indices = withoutRepeats(append(s.indices, labelled...)); len(s.indices) == 0 {
		return s, errors.New("none of its columns holds numbers")
	}
	s.whole = len(s.indices) == len(channels) && slices.IsSorted(s.indices)
	if labels == "" {
		return s, nil
	}

	columns, err := s.columns(channels, labels)
	s.labels = make([]*dictionary, len(s.indices))
	for i, column := range columns {
		if s.labels[column] = newDictionary(channels[s.indices[column]].Name); surveyed != nil {
			s.labels[column] = surveyed[i]
		}
	}
	return s, err
}

func (s *selection) columns(channels []Channel, list string) ([]int, error) {
	if list == "" {
		return allIndices(len(s.indices)), nil
	}
	columns, err := newChannelFinder(channels).resolve(list)
	if err != nil {
		return nil, err
	}
	columnOf := make(map[int]int, len(s.indices))
	for column, index := range s.indices {
		columnOf[index] = column
	}
	for i, index := range columns {
		column, ok := columnOf[index]
		if !ok {
			return nil, fmt.Errorf("channel %d (%s) is not being read; add it to --channels", index, channels[index].Name)
		}
		columns[i] = column
	}
	return columns, nil
}

func (s *selection) isLabel(column int) bool { return s.labels != nil && s.labels[column] != nil }

// checkOneRate refuses channels that cannot share rows.
func checkOneRate(channels []Channel) error {
	var rates []float64
	byRate := map[float64][]Channel{}
	for _, c := range channels {
		if byRate[c.Rate] == nil {
			rates = append(rates, c.Rate)
		}
		byRate[c.Rate] = append(byRate[c.Rate], c)
	}
	if len(rates) == 1 {
		return nil
	}
	var groups strings.Builder
	for _, rate := range rates {
		var indices []int
		for _, c := range byRate[rate] {
			indices = append(indices, c.Index)
		}
		fmt.Fprintf(&groups, "\n  %.6g Hz: --channels %s  (%s)", rate, formatIndices(indices), abridge(channelNames(byRate[rate])))
	}
	return fmt.Errorf("the channels have different sample rates; choose channels of one rate with --channels:%s", &groups)
}
