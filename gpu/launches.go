//go:build cuda && cgo && linux && amd64

package gpu

import (
	"cmp"
	"slices"

	"github.com/rffbank/rffbank/gpu/internal/driver"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
)

// lane is a stream on which some sections are stepped beside the others.
type lane struct {
	driver.Stream
	done driver.Event
}

// mostLanes, with the streams that upload and download, fills the eight queues that a device has by default.
const mostLanes = 6

// makeLanes makes a lane for each section of two tiles, if there is room.
func (s *shard) makeLanes() (err error) {
	if s.prepared, err = s.context.NewEvent(false); err != nil {
		return err
	}
	s.lanes = make([]lane, min(2*len(s.sections), mostLanes))
	s.lanes[0].Stream = s.stepping
	for i := range s.lanes {
		if i > 0 {
			if s.lanes[i].Stream, err = s.context.NewStream(); err != nil {
				return err
			}
		}
		if s.lanes[i].done, err = s.context.NewEvent(false); err != nil {
			return err
		}
	}
	return nil
}

// laneOf returns the lane of section k in the newest tile. Tiles take the lanes in turn, so that the filters of one
// start as those of the one before finish, and do not wait for the last of them.
func (s *shard) laneOf(k int) lane { return s.lanes[((s.running-1)*len(s.sections)+k)%len(s.lanes)] }

// fork holds the newest tile's lanes until it has its input, and starts its time.
func (s *shard) fork(t *tile) error {
	for k := range min(len(s.sections), len(s.lanes)) {
		if err := s.laneOf(k).Wait(t.uploaded); err != nil {
			return err
		}
	}
	return s.laneOf(0).Record(t.started)
}

// join holds a stream until the newest tile's lanes are done.
func (s *shard) join(stream driver.Stream) error {
	for k := range min(len(s.sections), len(s.lanes)) {
		l := s.laneOf(k)
		if err := order(l.Stream, l.done, stream); err != nil {
			return err
		}
	}
	return nil
}

// order holds the later work of one stream until another has done what it has been given.
func order(first driver.Stream, e driver.Event, then driver.Stream) error {
	if first == then {
		return nil
	}
	if err := first.Record(e); err != nil {
		return err
	}
	return then.Wait(e)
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
			if err := s.laneOf(k).Launch(s.applyChanges, stateGrid(len(r.changes)), s.arguments...); err != nil {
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
		if err := s.laneOf(k).Launch(section.kernel, section.grid(end-from), l.Arguments()...); err != nil {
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
