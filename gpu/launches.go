//go:build cuda && cgo && linux && amd64

package gpu

import (
	"cmp"
	"slices"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
)

// branch is a stream on which some sections run beside the others.
type branch struct {
	driver.Stream
	done driver.Event
}

// mostBranches, with the three streams of the pipeline, fills the eight queues that a device has by default.
const mostBranches = 5

func (s *shard) makeBranches() (err error) {
	s.branches = make([]branch, min(len(s.sections)-1, mostBranches))
	for i := range s.branches {
		if s.branches[i].Stream, err = s.context.NewStream(); err != nil {
			return err
		}
		if s.branches[i].done, err = s.context.NewEvent(false); err != nil {
			return err
		}
	}
	return nil
}

// streamOf returns the stream of section k.
func (s *shard) streamOf(k int) driver.Stream {
	if i := k % (len(s.branches) + 1); i > 0 {
		return s.branches[i-1].Stream
	}
	return s.stepping
}

// fork starts a tile's time, and holds the branches until then.
func (s *shard) fork(t *tile) error {
	if err := s.stepping.Record(t.started); err != nil {
		return err
	}
	for _, b := range s.branches {
		if err := b.Wait(t.started); err != nil {
			return err
		}
	}
	return nil
}

// join holds the stepping stream until the branches are done.
func (s *shard) join() error {
	for _, b := range s.branches {
		if err := b.Record(b.done); err != nil {
			return err
		}
		if err := s.stepping.Wait(b.done); err != nil {
			return err
		}
	}
	return nil
}

// stepFirstRound steps the filters of a tile up to their first changes.
func (s *shard) stepFirstRound(t *tile, p *pass) error {
	for k, section := range s.sections {
		from, _ := slices.BinarySearch(section.filters, s.first+t.from)
		to, _ := slices.BinarySearch(section.filters, s.first+t.to)
		var spans driver.Pointer
		if s.listed {
			if section.roundsInUse == 0 {
				continue
			}
			r := &section.rounds[0]
			from, to, spans = r.find(from), r.find(to), r.spansAt
		}
		if err := s.step(k, p, spans, from, to); err != nil {
			return err
		}
	}
	return nil
}

// find returns the place of the first span whose filter is not below the given one.
func (r *round) find(filter int) int {
	i, _ := slices.BinarySearchFunc(r.spans, int32(filter), func(s launch.Span, filter int32) int { return cmp.Compare(s.Filter, filter) })
	return i
}

// stepLaterRounds makes the changes of the first round, and runs all the others.
func (s *shard) stepLaterRounds(p *pass) error {
	for k, section := range s.sections {
		for i := range section.roundsInUse {
			r := &section.rounds[i]
			if i > 0 {
				if err := s.step(k, p, r.spansAt, 0, len(r.spans)); err != nil {
					return err
				}
			}
			if len(r.changes) == 0 {
				continue
			}
			s.arguments = append(append(s.arguments[:0], section.launch.Arguments()...), driver.Address(r.changesAt))
			if err := s.streamOf(k).Launch(s.applyChanges, stateGrid(len(r.changes)), s.arguments...); err != nil {
				return err
			}
		}
	}
	return nil
}

// step launches section k's kernel on the items from … to−1: spans or, if there is no list of those, filters.
func (s *shard) step(k int, p *pass, spans driver.Pointer, from, to int) error {
	section := s.sections[k]
	l := section.launch
	results := s.filterResults()
	l.In, l.Out = launch.ConstFloats(s.in.device), launch.Floats(results[0])
	l.Scores, l.Deviations = launch.Floats(results[1]), launch.Floats(results[2])
	l.Columns, l.Outputs, l.Rows = launch.Int(s.columns), launch.Int(len(s.places)), launch.Int(p.rows())
	l.Mode, l.Spans = launch.Int(p.Mode), launch.ConstSpans(spans)
	if p.Mode == backend.Ahead {
		l.Finish = launch.Int(backend.Prediction)
	}
	if !p.MovesPast() {
		l.Records = launch.Floats(section.aheadRecords)
	}
	for from < to {
		end := min(from+max(s.launchWork/(p.rows()*section.waveWork), 1)*section.waveFilters, to)
		l.First, l.End = launch.Int(from), launch.Int(end)
		if err := s.streamOf(k).Launch(section.kernel, section.grid(end-from), l.Arguments()...); err != nil {
			return err
		}
		from = end
	}
	return nil
}

// copyRecords gives each section the records that it runs ahead on.
func (s *shard) copyRecords() (err error) {
	for _, section := range s.sections {
		words := section.layout.RecordWords()
		if section.aheadRecords == 0 {
			if section.aheadRecords, err = s.context.Allocate(len(section.filters) * words); err != nil {
				return err
			}
		}
		err = s.stepping.Launch(s.gatherItems, stateGrid(len(section.filters)),
			driver.Address(section.records), driver.Address(section.aheadRecords), driver.Address(0), driver.Int(words))
		if err != nil {
			return err
		}
	}
	return nil
}
