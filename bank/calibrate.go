package bank

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage/calibration"
)

// Units are a channel's centre and scale, which is about its deviation. Both are 0 until it has been calibrated,
// and in a Textbook bank.
type Units struct{ Centre, Scale float64 }

// Units returns those that each channel has now.
func (b *Bank) Units() (units []Units, err error) {
	err = b.use(func() error {
		units = make([]Units, b.config.Channels)
		if b.config.Textbook {
			return nil
		}
		for c := range units {
			units[c] = Units(b.watch.Calibration(c))
		}
		return nil
	})
	return units, err
}

// Calibrate takes each channel's centre and scale from a window of rows × channels, such as the first 1000
// rows. It learns nothing, so step those rows afterwards like any others. It must come before the first step.
//
// A channel that is flat or missing in the window, or every channel if Calibrate is not called, takes its
// units from its first live samples. A Textbook bank has no calibration.
func (b *Bank) Calibrate(window []float32) error {
	return b.use(func() error {
		channels := b.config.Channels
		switch {
		case len(window) == 0 || len(window)%channels != 0:
			return fmt.Errorf("the calibration window has %d values, which is not one or more whole rows of %d channels", len(window), channels)
		case b.samples > 0:
			return errors.New("the bank has already stepped, and its models depend on its calibration; calibrate a new bank")
		}
		b.watch.Calibrate(window, channels)
		if b.array != nil {
			b.array.Calibrate(window)
		}
		if err := b.primeRepair(window); err != nil {
			return err
		}
		return b.fail(b.restart())
	})
}

// reader is one source of one filter.
type reader struct{ filter, source int }

// isCalibrated says whether a source of any filter is. Labels are taken as they are.
func (b *Bank) isCalibrated(source int) bool {
	return !b.config.Textbook && (source != backend.Target || b.config.Job != Classify)
}

// startWatch finds the readers of each column, and has those that are read watched.
func (b *Bank) startWatch() {
	b.readers = make([][]reader, b.spec.Channels)
	roles := make([]calibration.Role, b.spec.Channels)
	pausing, wandering := make([]bool, b.spec.Channels), make([]bool, b.spec.Channels)
	for i := range b.spec.Filters {
		f := &b.spec.Filters[i]
		for source := range 1 + len(f.Inputs) {
			c, role := f.Channel(source), calibration.Input
			if source == backend.Target {
				role = calibration.Target
			}
			if !b.isCalibrated(source) {
				continue
			}
			b.readers[c] = append(b.readers[c], reader{i, source})
			roles[c], pausing[c] = max(roles[c], role), pausing[c] || b.spec.ShapeOf(i).Centred
		}
	}
	for i, w := range b.wires {
		if b.recipes[w.Recipe].Season != (Periods{}) {
			// Its model takes many seasons to learn again, and its level may follow a longer one.
			wandering[b.spec.Filters[b.outputs[i].First].Target] = true
		}
	}
	options := calibration.Options{Fixed: b.config.FixedScale, MayPause: pausing, MayWander: wandering, Threads: b.config.threads()}
	b.watch = calibration.NewWatch(roles, options)
}

// restart starts every filter afresh in the watch's units.
func (b *Bank) restart() error {
	var changes []backend.Change
	for c, readers := range b.readers {
		for _, r := range readers {
			changes = append(changes, backend.Change{Filter: r.filter, Source: r.source, Kind: backend.Restart, Units: b.watch.Calibration(c)})
		}
	}
	slices.SortFunc(changes, backend.CompareChanges)
	return b.backend.Step(backend.Block{Changes: changes})
}

// filterChanges passes the channels' changes on to the filters that read them, with the given row as row 0.
// The result is valid until the next call.
func (b *Bank) filterChanges(changes []calibration.Change, origin int) []backend.Change {
	b.changes = b.changes[:0]
	for _, c := range changes {
		for _, r := range b.readers[c.Channel] {
			kind := changeKind(c, r.source, b.spec.ShapeOf(r.filter))
			b.changes = append(b.changes, backend.Change{Filter: r.filter, Row: c.Row - origin, Source: r.source, Kind: kind, Units: c.Calibration})
		}
	}
	slices.SortFunc(b.changes, backend.CompareChanges)
	return b.changes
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
