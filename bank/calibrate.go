package bank

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/internal/calibration"
)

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
		return b.fail(b.applyCalibration())
	})
}

// applyCalibration starts every filter afresh in the watch's units.
func (b *Bank) applyCalibration() error {
	for _, s := range b.sections {
		err := s.batches(false, func(first int, states []backend.State) error {
			for k := range states {
				st, f := &states[k], s.spec.Filters[first+k]
				if b.config.Job != Classify {
					st.Target.Calibration = b.watch.Calibration(f.Target)
				}
				for j, c := range f.Inputs {
					st.Inputs[j].Calibration = b.watch.Calibration(c)
				}
				b.forecasts.fill(s.columns[first+k], float32(st.Target.Centre))
			}
			return s.Import(first, states)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

type change = calibration.Change

// recalibrate moves the filters that read the changed channels to the new units.
func (b *Bank) recalibrate(changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	units, filters := map[int]backend.Calibration{}, []int(nil)
	for _, c := range changes {
		units[c.Channel], filters = c.Calibration, append(filters, b.readers[c.Channel]...)
	}
	slices.Sort(filters)
	for _, i := range slices.Compact(filters) {
		if err := b.places[i].recalibrate(units, b.config.Job != Classify); err != nil {
			return err
		}
	}
	return nil
}

func (p place) recalibrate(units map[int]backend.Calibration, targetToo bool) error {
	f, shape := p.spec.Filters[p.index], p.spec.Shape
	states := shape.NewStates(1, false)
	st := &states[0]
	if err := p.Export(p.index, states); err != nil {
		return err
	}
	// An input that has been silent was zero to the model, and still is while it stays at its centre.
	// Any other change leaves the model describing units that are gone.
	to, stale := units[f.Target]
	stale = stale && targetToo
	for k, c := range f.Inputs {
		_, changed := units[c]
		stale = stale || changed && st.Inputs[k].Scale != 0
	}
	if stale {
		clear(st.W)
		clear(st.S)
		clear(st.P)
		st.Decay, st.Delta, st.Dictionary = 1, 0, backend.Dictionary{}
	} else {
		st.Matrix = make([]float64, shape.Triangle())
		if err := p.Export(p.index, states); err != nil {
			return err
		}
	}

	if _, changed := units[f.Target]; changed && targetToo {
		var line []float64
		if shape.Sources == 0 {
			line, st.Held = st.Line, convert(st.Held, st.Target.Calibration, to, shape.Limit)
		}
		moveChannel(&st.Target, line, to, shape.Limit)
	}
	for k, c := range f.Inputs {
		if to, changed := units[c]; changed {
			moveChannel(&st.Inputs[k], st.Line[k*shape.Lags:][:shape.Lags], to, shape.Limit)
		}
	}
	return p.Import(p.index, states)
}

// moveChannel converts a delay line to new units. The line may have been clipped in the old ones, so the
// gauge is set to believe the next samples.
func moveChannel(c *backend.Channel, line []float64, to backend.Calibration, limit float64) {
	for i, u := range line {
		line[i] = convert(u, c.Calibration, to, limit)
	}
	*c = backend.Channel{Calibration: to, Gauge: backend.Gauge{Variance: 1, Run: backend.SpentRun}}
}

func convert(u float64, from, to backend.Calibration, limit float64) float64 {
	return min(max((u*from.Scale+from.Centre-to.Centre)*to.Gain(), -limit), limit)
}
