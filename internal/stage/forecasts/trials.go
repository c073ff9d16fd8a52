package forecasts

import (
	"math"
	"slices"
)

const (
	// A trial's weight falls by e over memoryForecasts whole forecasts, and over no fewer than leastMemory rows.
	memoryForecasts = 10
	leastMemory     = 120
	// Trials begin after this share of the series, and at most so many memories before its end.
	learningShare = 0.25
	spanMemories  = 2
	// They forecast about trialRows rows in all, from fewestOrigins to mostOrigins origins.
	trialRows     = 2048
	fewestOrigins = 8
	mostOrigins   = 128
	// probesPerTrial is the most rows of a trial that are compared with the series.
	probesPerTrial = 12
)

// trials are the forecasts from earlier rows by which candidates are judged.
type trials struct {
	// list is in rising order of origin.
	list []trial
	// leads and truths describe the probes of all trials. A probe is the row origin + lead of the series.
	leads  []int
	truths []float64
}

// trial is a forecast of so many rows, from the rows before its origin.
type trial struct {
	origin, rows int
	// Its probes are from … to−1.
	from, to int
	// weight is less the older the trial is.
	weight float64
}

// newTrials spreads origins over the recent past, for forecasts as long as the one that is wanted.
// Each has at least fewestKnown rows before it.
func newTrials(values []float64, ahead, season, fewestKnown int) (t trials) {
	n := len(values)
	first := max(min(season, n/2), int(learningShare*float64(n)), fewestKnown)
	rows := max(min(ahead, n/2), 1)
	memory := max(memoryForecasts*float64(rows), leastMemory)
	origins := min(max(trialRows/rows, fewestOrigins), mostOrigins)
	stride := max(int(min(spanMemories*memory, float64(n-first)))/origins, 1)
	// Origins must fall at every phase of the season.
	for stride > 1 && season > 1 && (season%stride == 0 || stride%season == 0 || stride%2+season%2 == 0) {
		stride++
	}
	for origin := n - stride; origin >= first && len(t.list) < origins; origin -= stride {
		if !math.IsNaN(values[origin-1]) {
			t.list = append(t.list, trial{origin: origin, rows: min(rows, n-origin), weight: math.Exp(float64(origin-n) / memory)})
		}
	}
	slices.Reverse(t.list)

	every := (rows + probesPerTrial - 1) / probesPerTrial
	for k := range t.list {
		tr := &t.list[k]
		tr.from = len(t.leads)
		for lead := k % every; lead < tr.rows; lead += every {
			if truth := values[tr.origin+lead]; !math.IsNaN(truth) {
				t.leads, t.truths = append(t.leads, lead), append(t.truths, truth)
			}
		}
		tr.to = len(t.leads)
	}
	t.list = slices.DeleteFunc(t.list, func(tr trial) bool { return tr.from == tr.to })
	return t
}

// trialSpan counts the rows from the first trial's origin on.
func (s *series) trialSpan() int {
	if len(s.list) == 0 {
		return 0
	}
	return len(s.values) - s.list[0].origin
}

// wholeForecasts is how many of the wanted length would fit end to end in that span, and at least 1.
func (s *series) wholeForecasts() float64 { return max(float64(s.trialSpan())/float64(s.ahead), 1) }
