package tune

import (
	"context"
	"math"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/stage/seasons"
)

// seasonToll is what a seasonal filter must gain over the search's choice, in decibels. It may trail, since that choice
// was picked on these very rows, and it is still learning.
const seasonToll = -0.2

// seasonTrial holds one target's tuned filter against seasonal ones with default settings.
type seasonTrial struct {
	*target
	choice *Choice
	// untried are the settings that have yet to run.
	untried []bank.Settings
	// errors are those of the choice.
	errors []float32
	// toll is what the next must gain over it.
	toll float64
}

// trySeasons gives a Season to each filter that reads only its own past, if that beats what the search has found.
func (s *search) trySeasons(ctx context.Context, choices []Choice) error {
	var trials []*seasonTrial
	for i, t := range s.targets {
		if t.seasonless == nil || !choices[i].Tuned {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		trial := &seasonTrial{target: t, choice: &choices[i], toll: seasonToll}
		for _, periods := range likelySeasons(s.series[t.channel][:t.length()]) {
			settings := *t.seasonless
			settings.Season = periods
			// The Features that were given may leave no room for its lags, and a period may be too long.
			if _, err := alone(s.config, settings); err == nil {
				trial.untried = append(trial.untried, settings)
			}
		}
		if trial.untried != nil {
			trial.untried = slices.Insert(trial.untried, 0, choices[i].Settings)
			trials = append(trials, trial)
		}
	}
	for batch := range slices.Chunk(trials, s.batchFilters) {
		for len(batch) > 0 {
			if err := s.runNextSeasons(ctx, batch); err != nil {
				return err
			}
			batch = slices.DeleteFunc(batch, func(t *seasonTrial) bool { return len(t.untried) == 0 })
		}
	}
	return nil
}

// likelySeasons returns sets of periods that a series may have, the simplest first.
func likelySeasons(samples []float32) (sets []bank.Periods) {
	series := make([]float64, len(samples))
	for t, v := range samples {
		if series[t] = float64(v); math.IsInf(series[t], 0) {
			series[t] = math.NaN()
		}
	}
	var set bank.Periods
	for k, period := range seasons.Find(series, nil) {
		set[k] = period
		sets = append(sets, set)
	}
	return sets
}

func (s *search) runNextSeasons(ctx context.Context, trials []*seasonTrial) error {
	runs := make([]run, len(trials))
	for k, t := range trials {
		runs[k] = run{t.target, t.untried[0]}
		t.untried = t.untried[1:]
	}
	c := s.config
	c.Threads = s.workers
	outputs, err := s.outputs(ctx, c, runs)
	if err != nil {
		return err
	}
	for k, t := range trials {
		t.consider(runs[k].settings, s.errors(t.target, outputs[k]))
	}
	return nil
}

// consider judges by the later half of the rows, since a seasonal filter needs some seasons to fill its lags.
func (t *seasonTrial) consider(settings bank.Settings, errors []float32) {
	if t.errors == nil {
		t.errors = errors
		return
	}
	half := len(errors) / 2
	gainOver := func(holder []float32) float64 { return newEntry(point{}, holder[half:]).judge(errors[half:]).gain }
	if gain := gainOver(t.original.errors); gain > 0 && gainOver(t.errors) > t.toll {
		t.errors, t.choice.Settings, t.choice.Gain = errors, settings, gain
		t.toll = 0
	}
}

// alone returns some settings as a bank like c fills them in, for a filter that reads only its own past.
func alone(c bank.Config, s bank.Settings) (bank.Settings, error) {
	c.Channels, c.Names, c.Filters, c.Settings = 1, nil, nil, s
	c.Delay, c.Array, c.Runtime = 0, false, bank.Runtime{Backend: bank.Reference, Threads: 1}
	filled, _, err := complete(c)
	if err != nil {
		return s, err
	}
	return filled.Filters[0].Settings, nil
}

// addedTaps is the most taps that a filter's Season and Feedback add to those of its Lags.
func addedTaps(c *bank.Config, s bank.Settings) (int, error) {
	if s.Season == (bank.Periods{}) || s.Season == bank.NoSeason {
		return s.Feedback, nil
	}
	linear, err := alone(*c, bank.Settings{Algorithm: bank.Linear, Lags: 1, Season: s.Season, Plain: true})
	// Its features are the taps and a constant.
	return s.Feedback + linear.Features - 1, err
}
