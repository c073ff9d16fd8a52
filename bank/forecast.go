package bank

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/forecasts"
)

// Forecast is the rows that follow the last sample.
type Forecast struct {
	// Out is rows × filters.
	Out []float32
	// Lower and Upper are nil without Config.Coverage, or shaped like Out. They come from the errors of earlier forecasts.
	Lower, Upper []float32
	// Seasons has those that each filter's forecast used, whether they were given or found.
	Seasons []Periods
}

// Forecast predicts up to 2²⁰ rows past each channel's last sample, and leaves the bank as it was. It is for Predict,
// with filters that read no other channel.
//
// A bank keeps each channel's last 2048 rows, or four of its longest season. Candidates forecast from many of those rows,
// as far as is asked for now, and the result is their mean, weighted by how well they did. That takes a few milliseconds
// a channel. A Plain or Textbook filter forecasts alone, by reading its own predictions in place of the samples to come.
//
// It gives up if ctx ends.
func (b *Bank) Forecast(ctx context.Context, rows int) (f Forecast, err error) {
	err = b.useUnless(ctx, func() error {
		all := b.filters.All()
		if f, err = b.config.newForecast(rows, len(all)); err != nil {
			return err
		}
		offset := func(i int) float64 { return b.config.origin(b.wirings[i].Target).Offset }
		if err = b.forecast(ctx, &f, all, all, offset); b.centring.needed {
			f.restore(len(all), offset)
		}
		return err
	})
	if err != nil {
		return Forecast{}, err
	}
	return f, nil
}

// SuggestSeasons says which periods each channel is likely to have, in rows and rising, such as the day and week of
// hourly samples. A forecast needs less evidence for those than for others, and bands follow the time of day.
// A Season that is given comes first. A channel with no periods keeps any that it has, and so does a checkpoint.
func (b *Bank) SuggestSeasons(periods [][]int) error {
	return b.use(func() error {
		if len(periods) > b.config.Channels {
			return fmt.Errorf("there are seasons for %d channels, and the bank has %d", len(periods), b.config.Channels)
		}
		likely := make([][]int, b.config.Channels)
		for c := range periods {
			likely[c] = forecasts.Usable(periods[c])
		}
		return b.stages.each(func(s stage.Stage) error {
			if seasonal, ok := s.(stage.Seasonal); ok {
				seasonal.Suggest(likely)
			}
			return nil
		})
	})
}

// newForecast returns room for some rows of so many filters.
func (c *Config) newForecast(rows, filters int) (f Forecast, err error) {
	// A thread has about this many float32 values in hand for each row.
	const working = 100
	switch {
	case c.Job != Predict:
		return f, fmt.Errorf("the %s job makes no forecast; only %s does", c.Job, Predict)
	case c.NoForecasts:
		return f, errors.New("the bank has NoForecasts set, and so has kept no rows to forecast from")
	case rows < 1 || rows > backend.MaxAhead:
		return f, fmt.Errorf("a forecast of %d rows was asked for; it must be from 1 to %d", rows, backend.MaxAhead)
	case !room.Fits(4 * float64(rows) * float64(3*filters+working*min(filters, c.threads()))):
		return f, fmt.Errorf("a forecast of %d rows does not fit in memory; ask for fewer rows or series", rows)
	}
	f.Out, f.Seasons = make([]float32, rows*filters), make([]Periods, filters)
	if c.Coverage > 0 {
		f.Lower, f.Upper = make([]float32, rows*filters), make([]float32, rows*filters)
	}
	return f, nil
}

// forecast fills the given column of f for each listed filter. offset returns what a column's samples have had taken off.
func (b *Bank) forecast(ctx context.Context, f *Forecast, filters, columns []int, offset func(column int) float64) error {
	s, width := find[*forecasts.Stage](b.stages), len(f.Seasons)
	if s == nil {
		return errors.New("a filter reads other channels, whose next rows are unknown; give them in a Block with FreeRun set")
	}
	wanted := make([]forecasts.Wanted, len(filters))
	for k, i := range filters {
		wanted[k] = forecasts.Wanted{Filter: i, Zero: -offset(columns[k])}
	}
	return s.Forecast(ctx, len(f.Out)/width, wanted, func(k int, p forecasts.Path) {
		column := columns[k]
		fill := func(plane []float32, values []float64) {
			for row, v := range values {
				plane[row*width+column] = float32(v)
			}
		}
		fill(f.Out, p.Mean)
		fill(f.Lower, p.Lower)
		fill(f.Upper, p.Upper)
		copy(f.Seasons[column][:], p.Seasons)
	})
}

// forecasts reports whether the bank keeps what a forecast needs.
func (p *plan) forecasts() bool {
	return p.config.Job == Predict && !p.config.NoForecasts && !slices.ContainsFunc(p.designs, func(d design) bool { return d.pattern.readsOthers() })
}

// seasons returns what each filter was told of its seasons.
func (p *plan) seasons() []stage.Seasons {
	each := make([]stage.Seasons, len(p.designs))
	for k, d := range p.designs {
		each[k] = stage.Seasons{Periods: d.Season.list(), Bind: d.Season != Periods{}}
	}
	seasons := make([]stage.Seasons, len(p.wirings))
	for i, w := range p.wirings {
		seasons[i] = each[w.Design]
	}
	return seasons
}
