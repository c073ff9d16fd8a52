package filters

import (
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/calibration"
)

// Calibrate takes each channel's units from the first rows, and starts every filter afresh in them.
func (s *Stage) Calibrate(first *stage.Frame) error {
	s.watch.Calibrate(first.Input(), s.Channels)
	if err := s.primeRepair(first.Input()); err != nil {
		return err
	}
	return s.restart()
}

// Units returns those that a channel has now.
func (s *Stage) Units(channel int) backend.Calibration { return s.watch.Calibration(channel) }

// Watched returns all that is known of the units of a column.
func (s *Stage) Watched(column int) calibration.Snapshot { return s.watch.Export(column) }

// Seen counts the samples of a channel that have been learned from, missing ones included.
func (s *Stage) Seen(channel int) int64 { return s.watch.Export(channel).Seen }

// reader is one source of one filter.
type reader struct{ filter, source int }

// isCalibrated says whether a source of any filter is. Labels are taken as they are.
func (s *Stage) isCalibrated(source int) bool {
	return !s.Textbook && (source != backend.Target || !s.Labels)
}

// startWatch finds the readers of each column, and has those that are read watched.
func (s *Stage) startWatch() {
	s.readers = make([][]reader, s.Spec.Channels)
	roles := make([]calibration.Role, s.Spec.Channels)
	pausing, wandering := make([]bool, s.Spec.Channels), make([]bool, s.Spec.Channels)
	for i := range s.Spec.Filters {
		f := &s.Spec.Filters[i]
		for source := range 1 + len(f.Inputs) {
			c, role := f.Channel(source), calibration.Input
			if source == backend.Target {
				role = calibration.Target
			}
			if !s.isCalibrated(source) {
				continue
			}
			s.readers[c] = append(s.readers[c], reader{i, source})
			roles[c], pausing[c] = max(roles[c], role), pausing[c] || s.Spec.ShapeOf(i).Centred
		}
	}
	for i, f := range s.Filters {
		if f.Seasonal {
			// Its model takes many seasons to learn again, and its level may follow a longer one.
			wandering[s.TargetColumn(i)] = true
		}
	}
	options := calibration.Options{Fixed: s.FixedScale, MayPause: pausing, MayWander: wandering, Threads: s.Threads}
	s.watch = calibration.NewWatch(roles, options)
}

// restart starts every filter afresh in the watch's units.
func (s *Stage) restart() error {
	var changes []backend.Change
	for c, readers := range s.readers {
		for _, r := range readers {
			changes = append(changes, backend.Change{Filter: r.filter, Source: r.source, Kind: backend.Restart, Units: s.watch.Calibration(c)})
		}
	}
	slices.SortFunc(changes, backend.CompareChanges)
	return s.backend.Step(backend.Block{Changes: changes})
}

// filterChanges passes the channels' changes on to the filters that read them, with the given row as row 0.
// The result is valid until the next call.
func (s *Stage) filterChanges(changes []calibration.Change, origin int) []backend.Change {
	s.changes = s.changes[:0]
	for _, c := range changes {
		for _, r := range s.readers[c.Channel] {
			kind := changeKind(c, r.source, s.Spec.ShapeOf(r.filter))
			s.changes = append(s.changes, backend.Change{Filter: r.filter, Row: c.Row - origin, Source: r.source, Kind: kind, Units: c.Calibration})
		}
	}
	slices.SortFunc(s.changes, backend.CompareChanges)
	return s.changes
}

// changeKind says whether a filter keeps its model when one of its sources gets new units.
func changeKind(c calibration.Change, source int, shape *backend.Shape) backend.ChangeKind {
	// Beyond this ratio of scales, a converted model would be rounding errors or would overflow.
	const greatestRatio = 1e6
	switch {
	case c.OldScale == 0 && source != backend.Target:
		// An input that has been silent was zero to the model, and still is while it stays at its centre.
		return backend.Rescale
	case !shape.Centred || c.OldScale > greatestRatio*c.Scale || c.Scale > greatestRatio*c.OldScale || c.OldScale == 0:
		return backend.Relearn
	case source == backend.Target && shape.ReadsOwnPast():
		// Only the linear terms of an input can be converted.
		return backend.Relearn
	case source != backend.Target && shape.Cosines > 0:
		// The cosines are now other functions of the input.
		return backend.Relearn
	}
	return backend.Rescale
}
