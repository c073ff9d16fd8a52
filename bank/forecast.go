package bank

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage/bands"
)

// Forecast is the rows that follow the last sample.
type Forecast struct {
	// Out is rows × filters. Its first Horizon rows are what a step will give for them, bit for bit.
	Out []float32
	// Lower and Upper are nil without Config.Coverage, or shaped like Out. Their first Horizon rows are the band that a
	// step will give. Later ones are wider by how the model passes errors on, and their share is an estimate.
	Lower, Upper []float32
}

// Forecast predicts up to 2²⁰ rows past each channel's last sample, and leaves the bank as it was. Each filter
// reads its own predictions in place of the samples to come. It is for Predict, with filters that read no other channel.
// [Block.FreeRun] goes on without limit, and moves the bank along.
//
// It gives up if ctx ends before its turn comes.
func (b *Bank) Forecast(ctx context.Context, rows int) (f Forecast, err error) {
	err = b.useUnless(ctx, func() error {
		if f, err = b.forecast(rows, b.filters.All()); b.centring.needed {
			f.restore(len(b.wires), func(i int) float64 { return b.config.Origins[b.wires[i].Target].Offset })
		}
		return err
	})
	return f, err
}

// newForecast returns room for some rows of so many filters.
func (c *Config) newForecast(rows, filters int) (f Forecast, err error) {
	switch {
	case c.Job != Predict:
		return f, fmt.Errorf("the %s job makes no forecast; only %s does", c.Job, Predict)
	case rows < 1 || rows > backend.MaxAhead:
		return f, fmt.Errorf("a forecast of %d rows was asked for; it must be from 1 to %d", rows, backend.MaxAhead)
	}
	if err := checkForecastFits(rows, 3*filters); err != nil {
		return f, err
	}
	f.Out = make([]float32, rows*filters)
	if c.Coverage > 0 {
		f.Lower, f.Upper = make([]float32, rows*filters), make([]float32, rows*filters)
	}
	return f, nil
}

func checkForecastFits(rows, columns int) error {
	if need := 4 * float64(rows) * float64(columns); !room.Fits(need) {
		return fmt.Errorf("a forecast of %d rows does not fit in memory; ask for fewer rows or series", rows)
	}
	return nil
}

// forecast has a column for each listed filter.
func (b *Bank) forecast(rows int, filters []int) (Forecast, error) {
	if slices.ContainsFunc(b.recipes, func(r recipe) bool { return r.pattern.readsOthers() }) {
		return Forecast{}, errors.New("a filter reads other channels, whose next rows are unknown; give them in a Block with FreeRun set")
	}
	width := len(b.wires)
	f, err := b.config.newForecast(rows, len(filters))
	if err == nil {
		err = checkForecastFits(rows, 3*len(filters)+b.filters.Spec.Channels+width+len(b.filters.Spec.Filters))
	}
	if err != nil {
		return Forecast{}, err
	}
	if err := b.filters.Forecast(f.Out, filters); err != nil || f.Lower == nil {
		return f, err
	}
	kept, column := find[*bands.Stage](b.stages), 0
	return f, b.filters.Spreads(filters, rows, func(i int, spreads []float64) {
		for row, spread := range spreads {
			at := row*len(filters) + column
			f.Lower[at], f.Upper[at] = bands.Bounds(f.Out[at], spread*kept.Width(i, row))
		}
		column++
	})
}
