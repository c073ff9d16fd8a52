package bank

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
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
		f, err = b.forecast(rows, b.everyFilter())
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
	if need := 4 * float64(rows) * float64(columns); !fitsInMemory(need) {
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
		err = checkForecastFits(rows, 3*len(filters)+b.spec.Channels+width+len(b.spec.Filters))
	}
	if err != nil {
		return Forecast{}, err
	}
	block := backend.Block{
		Rows: rows, Mode: backend.Ahead, Lengths: make([]int, len(b.spec.Filters)),
		In: make([]float32, rows*b.spec.Channels), Out: make([]float32, rows*width),
	}
	for _, i := range filters {
		for k := range b.outputs[i].Count {
			block.Lengths[b.outputs[i].First+k] = rows
		}
	}
	if err := b.stepAhead(block, filters); err != nil {
		return Forecast{}, err
	}
	for at := range f.Out {
		f.Out[at] = block.Out[at/len(filters)*width+filters[at%len(filters)]]
	}
	if f.Lower == nil {
		return f, nil
	}
	return f, b.boundForecast(f, rows, filters)
}

func (b *Bank) boundForecast(f Forecast, rows int, filters []int) error {
	column := 0
	return b.eachOf(filters, func(i int, states []backend.State) {
		for row, spread := range spreads(b.slopes(i, states), rows) {
			at := row*len(filters) + column
			f.Lower[at], f.Upper[at] = bands.Bounds(f.Out[at], spread*b.bands[i].Width(row))
		}
		column++
	})
}

// slope is how much a prediction moves with the sample that is lag rows before it.
type slope struct {
	lag   int
	value float64
}

// slopes linearises a filter that reads only its own past, about its newest samples.
func (b *Bank) slopes(filter int, states []backend.State) []slope {
	f := b.formula(filter, states)
	if f.Fallback != nil && f.Fallback.WhenClose {
		return []slope{{1, 1}}
	}
	var slopes []slope
	for k, part := range f.Parts {
		x := make([]float64, len(part.Taps))
		for j, tap := range part.Taps {
			x[j] = states[k].Sources[backend.Target].Line[tap.Lag-b.config.Horizon]
		}
		for j, value := range part.Slopes(x) {
			slopes = append(slopes, slope{part.Taps[j].Lag, part.Share * value})
		}
	}
	return slopes
}

// spreads returns the size of each row's error, over that of the first. Row h inherits ψₖ times the error that
// was made k rows before it, so that is √(ψ₀² + … + ψₕ²).
func spreads(slopes []slope, rows int) []float64 {
	// Beyond this an unstable model's band says nothing more.
	const greatest = 1e6
	psi, sizes := make([]float64, rows), make([]float64, rows)
	psi[0], sizes[0] = 1, 1
	for h := 1; h < rows; h++ {
		for _, s := range slopes {
			if s.lag <= h {
				psi[h] += s.value * psi[h-s.lag]
			}
		}
		psi[h] = min(max(psi[h], -greatest), greatest)
		sizes[h] = min(math.Hypot(sizes[h-1], psi[h]), greatest)
	}
	return sizes
}
