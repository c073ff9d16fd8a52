package forecasts

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A jump is a change from one sample to the next that is far beyond the usual, and that no season repeats.
// If the series soon comes back, the rows between are an incident: a spike or an outage. If not, the jump is a step,
// as when a counter is reset. Neither says anything of the rows to come, and a model would repeat both.

const (
	// A jump is over grossRatio times the change that usualShare of all are under. That is 8 deviations of normal noise.
	grossRatio = 4
	usualShare = 0.95
	// fewestChanges is the least from which the usual one can be told.
	fewestChanges = 12
	// An incident lasts for up to one short season, or for shortIncident rows if that is more.
	shortIncident = 8
	// The series is back once it has undone all but this share of a jump.
	backShare = 1.0 / 3
	// rareIncidents is the most that a band leaves out. More are the series' nature.
	rareIncidents = 3
)

// mendJumps makes each incident a gap, and moves the rows before each step to the level after it.
// It returns the mended values, with their incidents if those are common.
func mendJumps(values []float64, seasons []int) (actual []float64) {
	actual = slices.Clone(values)
	surprises, gross := findSurprises(values, usualChanges(values, seasons))
	longest := shortIncident
	if len(seasons) > 0 {
		longest = max(longest, seasons[0])
	}
	incidents := 0
	for t := 1; t < len(surprises); t++ {
		if !gross[t] || recurs(values, t, seasons) {
			continue
		}
		rows := incidentRows(surprises[t:], longest)
		// One odd sample at the very end is more often a spike than a step, but a counter falls only when it is reset.
		if t == len(values)-1 && !neverFalls(values[:t]) {
			rows = 1
		}
		if rows == 0 && endsExcursion(surprises[:t+1], longest) {
			continue
		}
		if rows == 0 {
			for before := range t {
				values[before] += surprises[t]
				actual[before] += surprises[t]
			}
			continue
		}
		for end := t + rows; t < end; t++ {
			values[t] = math.NaN()
		}
		incidents++
	}
	if incidents <= rareIncidents {
		copy(actual, values)
	}
	return actual
}

// usualChanges returns the median change into each phase of the short season. With no season, there is one phase.
func usualChanges(values []float64, seasons []int) []float64 {
	// A median of fewer seasons would take half of a jump for usual.
	const fewestSeasons = 4
	usual := []float64{0}
	if len(seasons) > 0 && len(values) > fewestSeasons*seasons[0] {
		usual = make([]float64, seasons[0])
	}
	var changes []float64
	for phase := range usual {
		changes = changes[:0]
		for t := phase; t < len(values); t += len(usual) {
			if t > 0 && isPresent(values[t]-values[t-1]) {
				changes = append(changes, values[t]-values[t-1])
			}
		}
		if len(changes) > 0 {
			usual[phase] = quantile(changes, 0.5)
		}
	}
	return usual
}

// findSurprises returns each sample's change from the one before, less the usual change, and whether that is a jump.
// Over a gap, a series may wander as far as a random walk would.
func findSurprises(values, usual []float64) (surprises []float64, gross []bool) {
	surprises, gross = make([]float64, len(values)), make([]bool, len(values))
	sizes, known := make([]float64, len(values)), make([]float64, 0, len(values))
	expected, last := values[0], 0
	for t := 1; t < len(values); t++ {
		if expected += usual[t%len(usual)]; isPresent(values[t]) {
			surprises[t] = values[t] - expected
			sizes[t] = math.Abs(surprises[t]) / math.Sqrt(float64(t-last))
			known, expected, last = append(known, sizes[t]), values[t], t
		}
	}
	if len(known) < fewestChanges {
		return surprises, gross
	}
	// Where most rows bring no surprise, the mean keeps the rest from all being jumps.
	least := grossRatio * max(quantile(known, usualShare), stat.Mean(known, nil))
	for t, size := range sizes {
		gross[t] = size > least
	}
	return surprises, gross
}

// recurs reports whether the row a season before or after t has a like change.
func recurs(values []float64, t int, seasons []int) bool {
	const alike = 0.5
	change := func(t int) float64 { return values[t] - values[t-1] }
	for _, period := range seasons {
		for _, other := range [...]int{t - period, t + period} {
			if other > 0 && other < len(values) && change(other)/change(t) > alike {
				return true
			}
		}
	}
	return false
}

// incidentRows counts the rows from a jump, which is the first surprise, until the series is back. It is 0 for a step.
func incidentRows(surprises []float64, longest int) int {
	away := 0.0
	for rows, surprise := range surprises[:min(longest+1, len(surprises))] {
		if away += surprise; away/surprises[0] < backShare {
			return rows
		}
	}
	return 0
}

// endsExcursion reports whether a jump, which is the last surprise, only takes the series back to where it lately was.
func endsExcursion(surprises []float64, longest int) bool {
	backwards := slices.Clone(surprises[max(len(surprises)-1-longest, 0):])
	slices.Reverse(backwards)
	return incidentRows(backwards, longest) > 0
}

func neverFalls(values []float64) bool {
	return slices.IsSorted(slices.DeleteFunc(slices.Clone(values), math.IsNaN))
}
