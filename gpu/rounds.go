//go:build cuda && cgo && linux && amd64

package gpu

import (
	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
)

// round is one launch that steps filters of a section, and then one that changes their units.
//
// Round k takes each filter from its k-th change in the pass to the next, or to its end. So the launches of a
// pass depend on the most changes that any one filter has, and not on how many filters end or change.
type round struct {
	spans   []launch.Span
	changes []launch.Change
	// These are the two lists on the device.
	spansAt, changesAt driver.Pointer
}

// round returns round k of the present pass, which it starts if that is new.
func (s *section) round(k int) *round {
	if k == len(s.rounds) {
		s.rounds = append(s.rounds, round{})
	}
	r := &s.rounds[k]
	if k == s.roundsInUse {
		r.spans, r.changes = r.spans[:0], r.changes[:0]
		s.roundsInUse++
	}
	return r
}

// planRounds lists the work of a pass, unless that is simply every row of every filter.
func (s *shard) planRounds(p *pass) {
	for _, section := range s.sections {
		section.roundsInUse = 0
	}
	s.listed, s.lastStepping = p.Lengths != nil || len(p.Changes) > 0, 0
	if !s.listed {
		return
	}
	changes := p.Changes
	for k, place := range s.places {
		filter := s.first + k
		for len(changes) > 0 && changes[0].Filter < filter {
			changes = changes[1:]
		}
		own := 0
		for own < len(changes) && changes[own].Filter == filter {
			own++
		}
		s.planFilter(p, place, min(p.Length(filter), p.to), changes[:own])
	}
}

// planFilter takes the row of the block at which a filter leaves the pass, and its changes in the whole block.
func (s *shard) planFilter(p *pass, place backend.Place, end int, changes []backend.Change) {
	section, filter := s.sections[place.Section], int32(place.Index)
	row, k, converted := p.from, -1, false
	stepTo := func(next int) {
		k++
		r := section.round(k)
		if next > row {
			r.spans = append(r.spans, launch.Span{Filter: filter, First: int32(row - p.from), Rows: int32(next - row)})
			s.lastStepping = max(s.lastStepping, k)
		}
		row = next
	}
	for _, c := range changes {
		// A change between two passes goes with the first.
		if c.Row > p.to || c.Row <= p.from && p.from > 0 {
			continue
		}
		// A change that converts the model has its round to itself.
		converts := section.layout.Centred && c.Kind == backend.Rescale
		if k < 0 || c.Row > row || converts || converted {
			stepTo(c.Row)
		}
		converted = converts
		r := section.round(k)
		r.changes = append(r.changes, launch.Change{
			Filter: filter, Source: int32(c.Source), Kind: int32(c.Kind), Centre: float32(c.Units.Centre), Scale: float32(c.Units.Scale),
		})
	}
	if end > row {
		stepTo(end)
	}
}

// usualListWords is room for each filter to change every source once in a pass.
func (s *shard) usualListWords() (words int) {
	for _, section := range s.sections {
		words += len(section.filters) * (2*launch.SpanWords + section.layout.Sources()*launch.ChangeWords)
	}
	return words
}

// sendRounds queues the upload of all the lists, in one copy.
func (s *shard) sendRounds() (err error) {
	need := 0
	for _, section := range s.sections {
		for _, r := range section.rounds[:section.roundsInUse] {
			need += len(r.spans)*launch.SpanWords + len(r.changes)*launch.ChangeWords
		}
	}
	if need == 0 {
		return nil
	}
	if need > s.listWords {
		// The old memory lasts until Close, so it grows in few steps.
		s.listWords = max(need, 2*s.listWords)
		if s.lists, err = s.context.Allocate(s.listWords); err != nil {
			return err
		}
	}
	words, err := s.listStaging.Take(s.listWords)
	if err != nil {
		return err
	}
	at := 0
	put := func(list []float32) driver.Pointer {
		start := s.lists.At(at)
		at += copy(words[at:], list)
		return start
	}
	for _, section := range s.sections {
		for k := range section.roundsInUse {
			r := &section.rounds[k]
			r.spansAt, r.changesAt = put(launch.Words(r.spans)), put(launch.Words(r.changes))
		}
	}
	return s.stepping.Upload(driver.Whole(words[:need], s.lists))
}
