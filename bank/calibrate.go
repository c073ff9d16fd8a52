package bank

import (
	"errors"
	"fmt"

	"github.com/rffbank/rffbank/internal/stage"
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
			units[c] = Units(b.filters.Units(c))
			if b.leaks != nil {
				if u, reads := b.leaks.Units(c); reads {
					units[c] = Units(u)
				}
			}
		}
		return nil
	})
	return units, err
}

// Calibrate takes each channel's centre and scale from a window of rows × channels, such as the first 1000
// rows. Step those rows afterwards like any others. It must come before the first step. Cancel also rehearses on
// the window, so that its output has no slow start. The other jobs learn nothing from it.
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
		first := &stage.Frame{In: window}
		first.Begin(channels)
		return b.fail(b.stages.each(func(s stage.Stage) error { return s.Calibrate(first) }))
	})
}
