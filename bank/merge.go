package bank

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/stage"
)

// Merge writes one checkpoint that holds the channels and filters of several, in order. It undoes a split by
// [LoadOptions.Channels], and each filter goes on bit for bit as it would have in its part.
//
// The parts must agree in their job and in what else belongs to a bank as a whole. Channels that have one name in two
// parts become one, such as a reference that each part reads. They must have had the same samples, and only one
// part may have a filter for them. An Array cannot be merged. After an error, what was written is no checkpoint.
func Merge(w io.Writer, parts ...io.Reader) error {
	if len(parts) == 0 {
		return errors.New("there is no checkpoint to merge")
	}
	m := merger{byName: map[string]int{}, copied: map[recordID][]byte{}}
	for i, r := range parts {
		if err := m.add(r); err != nil {
			return fmt.Errorf("checkpoint %d of %d: %w", i+1, len(parts), err)
		}
	}
	out, err := startCheckpoint(w, m.header, m.designs)
	if err != nil {
		return err
	}
	for i, part := range m.parts {
		if err := m.copyRecords(out, part); err != nil {
			return fmt.Errorf("checkpoint %d of %d: %w", i+1, len(parts), err)
		}
	}
	return endCheckpoint(out)
}

// merger gathers the headers of its parts, and then copies their records.
type merger struct {
	header   header
	designs  []drawnDesign
	parts    []mergedPart
	channels []mergedChannel
	// byName has the channels of the earlier parts.
	byName map[string]int
	// copied has the records of the channels that several parts hold.
	copied map[recordID][]byte
}

type mergedPart struct {
	*savedBank
	// channels has the new index of each. The filters follow one another from firstFilter on.
	channels    []int
	firstFilter int
}

type mergedChannel struct{ isTarget, isShared bool }

type recordID struct {
	stage string
	stage.Key
}

func (m *merger) add(r io.Reader) error {
	part, err := readHeader(r)
	if err == nil {
		part, err = part.upgraded()
	}
	if err != nil {
		return err
	}
	c := &part.config
	if c.Array {
		return errors.New("it is an array's, whose channels have learned from one another")
	}
	if m.parts == nil {
		m.header = c.header()
		m.header.Backend = part.before
	} else if err := m.parts[0].config.checkAlike(c); err != nil {
		return err
	} else if (c.Names == nil) != (m.header.Names == nil) {
		return errors.New("only some of the checkpoints name their channels")
	}
	designs, err := m.addDesigns(part)
	if err != nil {
		return err
	}
	places, err := m.addChannels(part)
	if err != nil {
		return err
	}
	m.parts = append(m.parts, mergedPart{part, places, len(m.header.Filters)})
	for _, w := range part.wirings {
		w.Target, w.Design = places[w.Target], designs[w.Design]
		for k, input := range w.Inputs {
			w.Inputs[k] = places[input]
		}
		for k, tap := range w.Taps {
			w.Taps[k].Channel = places[tap.Channel]
		}
		m.header.Filters = append(m.header.Filters, w)
	}
	m.header.Channels, m.header.Samples = len(m.channels), max(m.header.Samples, part.samples)
	return nil
}

// checkAlike refuses a configuration that differs from c in what belongs to a bank as a whole.
func (c *Config) checkAlike(other *Config) error {
	ours, theirs := reflect.ValueOf(c.header()), reflect.ValueOf(other.header())
	for field := range ours.Type().Fields() {
		want, got := ours.FieldByIndex(field.Index), theirs.FieldByIndex(field.Index)
		if !reflect.DeepEqual(want.Interface(), got.Interface()) {
			return &SettingError{Field: field.Name, problem: fmt.Sprintf("its $%s is %v, where the others have %v", field.Name, got, want)}
		}
	}
	return nil
}

// addDesigns returns the new index of each of a part's designs.
func (m *merger) addDesigns(part *savedBank) ([]int, error) {
	designs, err := part.readDesigns()
	if err != nil {
		return nil, err
	}
	indices := make([]int, len(designs))
	for k, d := range designs {
		indices[k] = slices.IndexFunc(m.designs, func(known drawnDesign) bool {
			return known.Settings == d.Settings && reflect.DeepEqual(known.pattern, d.pattern)
		})
		if indices[k] < 0 {
			indices[k], m.designs = len(m.designs), append(m.designs, d)
		} else if !d.sameCandidates(m.designs[indices[k]]) {
			return nil, errOtherCandidates
		}
	}
	return indices, nil
}

// addChannels returns the new index of each of a part's channels.
func (m *merger) addChannels(part *savedBank) ([]int, error) {
	names, places := part.config.Names, make([]int, part.config.Channels)
	isTarget := make([]bool, len(places))
	for _, w := range part.wirings {
		isTarget[w.Target] = true
	}
	for c := range places {
		known := false
		if names != nil {
			places[c], known = m.byName[names[c]]
		}
		switch {
		case !known:
			places[c], m.channels = len(m.channels), append(m.channels, mergedChannel{})
			m.header.Origins = append(m.header.Origins, part.config.origin(c))
		case isTarget[c] && m.channels[places[c]].isTarget:
			return nil, fmt.Errorf("an earlier one has a filter for %q too", names[c])
		default:
			m.channels[places[c]].isShared = true
		}
		m.channels[places[c]].isTarget = m.channels[places[c]].isTarget || isTarget[c]
	}
	for c, name := range names {
		if places[c] == len(m.header.Names) {
			m.byName[name], m.header.Names = places[c], append(m.header.Names, name)
		}
	}
	return places, nil
}

// copyRecords copies the rest of a part.
func (m *merger) copyRecords(out *records.Writer, part mergedPart) error {
	err := part.eachRecord(func(name string, key stage.Key) error {
		fields := part.in.Rest()
		switch key.Scope {
		case stage.OfBank:
			return errors.New("its channels have learned from one another")
		case stage.OfFilter, stage.OfInputs:
			key.Index += part.firstFilter
		case stage.OfChannel:
			key.Index = part.channels[key.Index]
			earlier, copied := m.copied[recordID{name, key}]
			if copied && !bytes.Equal(earlier, fields) {
				return fmt.Errorf("its channel %q has not had the same samples as that of an earlier one", m.header.Names[key.Index])
			}
			if copied {
				return nil
			}
			if m.channels[key.Index].isShared {
				m.copied[recordID{name, key}] = slices.Clone(fields)
			}
		}
		beginRecord(out, name, key)
		out.Bytes(fields)
		out.End()
		return nil
	})
	return cmp.Or(err, part.finish())
}
