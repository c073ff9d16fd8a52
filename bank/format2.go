package bank

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/trigger"
)

// Formats 1 and 2 name no stages. Their records come in a fixed order, and some hold the state of two stages.

// takeVerdicts gives a header of those formats its plain names back, and returns the verdicts that they held.
func (h *header) takeVerdicts() map[int]trigger.Follower {
	verdicts := map[int]trigger.Follower{}
	if c := h.config(); !c.passesTriggers() {
		return nil
	}
	for c, saved := range h.Names {
		if name, follower := trigger.SplitName(saved); follower.Verdict != trigger.Signal {
			h.Names[c], verdicts[c] = name, follower
		}
	}
	return verdicts
}

func (l *loader) readFormat2() error {
	for c := range l.config.Channels {
		key := stage.Key{Scope: stage.OfChannel, Index: c}
		l.in.Next()
		err := l.load(filtersStage, key)
		if err == nil && l.config.Mains != 0 {
			err = l.load(humStage, key)
		}
		if err != nil || l.in.Err() != nil {
			return err
		}
		if follower, ok := l.verdicts[c]; ok {
			if b, index := l.to(key); index >= 0 {
				find[*trigger.Stage](b.stages).Follow(index, follower)
			}
		}
	}
	if l.last != nil && l.last.leaks != nil {
		l.last.leaks.Watch(l.last.filters)
	}
	if err := l.readCandidates(); err != nil || !l.config.Array {
		return err
	}
	l.in.Next()
	err := l.load(neighboursStage, stage.Key{Scope: stage.OfBank})
	for c := range l.config.Channels {
		l.in.Next()
		err = cmp.Or(err, l.load(neighboursStage, stage.Key{Scope: stage.OfChannel, Index: c}))
	}
	return err
}

// readCandidates reads a record for each, which starts with its number among those of all the filters.
func (l *loader) readCandidates() error {
	outputs := l.outputs(func(d *design) []candidate { return d.candidates })
	last := outputs[len(outputs)-1]
	seen := make([]bool, last.First+last.Count)
	for range seen {
		l.in.Next()
		number := int(l.in.Int(int64(len(seen) - 1)))
		if seen[number] {
			l.in.Fail("repeats a filter")
		}
		seen[number] = true
		filter, first := slices.BinarySearchFunc(outputs, number, func(o backend.Output, number int) int { return o.First - number })
		if !first {
			filter--
		}
		key := stage.Key{Scope: stage.OfFilter, Index: filter, Piece: number - outputs[filter].First}
		name := filtersStage
		if l.designs[l.wirings[filter].Design].shares {
			name = leaksStage
		}
		err := l.load(name, key)
		if err == nil && first && l.config.Coverage > 0 {
			err = l.load(bandsStage, key)
		}
		if err != nil || l.in.Err() != nil {
			return err
		}
	}
	return nil
}

// upgraded returns the same checkpoint in today's format.
func (s *savedBank) upgraded() (*savedBank, error) {
	if s.format == formatVersion {
		return s, nil
	}
	b, err := s.load(LoadOptions{Runtime: Runtime{Backend: CPU}})
	if err != nil {
		return nil, err
	}
	defer b.Close()
	var saved bytes.Buffer
	if err := b.encode(&saved); err != nil {
		return nil, err
	}
	return readHeader(&saved)
}
