// Package tune finds good settings for each filter of a bank, by running candidates side by side as the
// filters of other banks. docs/settings.md describes the search.
//
// A candidate is scored on its errors before each update, so every score is from samples that it had not
// seen. Impulses that no candidate predicts count for little, and of two candidates that score alike the
// safer and cheaper one wins. The search is not random: on one backend and instruction set, the same
// configuration and samples give the same result.
package tune

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rffbank/rffbank/bank"
)

// Options adjust a search. The zero value selects the defaults.
type Options struct {
	// Effort multiplies the most work that the search may do, from 0.01 to 1000. It defaults to 1.
	Effort float64
	// Calibrate is how many of the first rows the candidates take their units from. It defaults to 1000.
	// With bank.Off they find them as they go, as a bank does if its Calibrate is not called.
	Calibrate int
	// Progress, if set, is told the share of the search that is done, up to 1. Its calls take turns.
	Progress func(done float64)
}

// Choice is the result for one filter.
type Choice struct {
	// Settings can take the place of the filter's own.
	Settings bank.Settings
	// Tuned is false if the target is flat or has fewer than 100 samples. Settings are then the defaults.
	Tuned bool
	// Gain is how far the score is below that of the filter as it was given, in decibels.
	Gain float64
}

// Search returns a Choice for each filter of c, from samples that are rows × channels. Pad a series that
// ends early with NaN.
//
// It varies Features, Lags, Bandwidth, Forget, Gamma, Ridge, Rate and Threshold, and tries the Linear
// algorithm beside the default one. A setting that is not zero in c or in the filter is held as it is. So are
// Threshold in the Clean and Classify jobs, Lags in Classify, Taps, and what Textbook turns off.
//
// A filter that chooses among candidates keeps them, with a Gain of 0, unless the best single filter beats them.
//
// Where Predict reads only a channel's own past, Search also looks for its periods. If a filter with that Season
// and default settings is as good as the best without one, it is the choice.
//
// If ctx ends first, Search soon returns its error.
func Search(ctx context.Context, c bank.Config, samples []float32, o Options) ([]Choice, error) {
	o.Effort, o.Calibrate = cmp.Or(o.Effort, 1), cmp.Or(o.Calibrate, 1000)
	if !(o.Effort >= 0.01 && o.Effort <= 1000) {
		return nil, fmt.Errorf("option Effort is %v; it must be from 0.01 to 1000", o.Effort)
	}
	if o.Calibrate < bank.Off {
		return nil, fmt.Errorf("option Calibrate is %d; it must be a number of rows, or bank.Off", o.Calibrate)
	}
	s, err := newSearch(c, samples, o)
	if err != nil {
		return nil, err
	}
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	choices := make([]Choice, len(s.targets))
	for i, t := range s.targets {
		choices[i] = t.choice()
	}
	if err := s.confirm(ctx, cmp.Or(c.Job, bank.Predict), choices); err != nil {
		return nil, err
	}
	if err := s.trySeasons(ctx, choices); err != nil {
		return nil, err
	}
	return choices, nil
}
