package roles

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// rate returns the samples a second that evenly spaced times of a known unit give, or 0.
func (t *Table) rate(r Roles, s *format.Source) float64 {
	if r.Clock == nil || len(t.Rows) < 2 {
		return 0
	}
	columns := r.ClockColumns()
	parsed := make([]clock.Time, len(t.Rows))
	for i, row := range t.Rows {
		var ok bool
		if parsed[i], ok = clock.Parse(clock.Join(row, columns)); !ok {
			return 0
		}
	}
	times, steps := stepsOf(parsed)
	step, jitter, even := spacing(times, steps)
	unit, assumed, dated := 1.0, false, parsed[0].Kind != clock.Number
	if !dated {
		unit, assumed = t.timeUnit(columns[0], times[0])
	}
	// Hertz say little of hourly readings.
	if !even || unit == 0 || dated && step >= 1 {
		return 0
	}

	// Times are printed to a few digits and read to 16, so a whole rate within their error is the true one.
	span := times[len(times)-1] - times[0]
	uncertainty := 2 * (jitter + 2e-16*math.Abs(times[0])) / span
	rate := format.Tidy(1 / (step * unit))
	if whole := math.Round(rate); math.Abs(whole/rate-1) <= uncertainty {
		rate = whole
	}
	if assumed {
		s.Note(r.spelling.Sprintf("the times are taken to be in %s, which gives %.6g Hz; --sample-rate gives another rate", unitNames[unit], rate))
	}
	return rate
}

// stepsOf returns some times as numbers, and the step of each, which allows for rows that were lost.
func stepsOf(parsed []clock.Time) (times, steps []float64) {
	line, step := clock.NewLine(parsed, nil, nil, clock.Rules{}), int64(0)
	for _, t := range parsed {
		advance, _ := line.Place(t) // Times that go back are not evenly spaced.
		step += advance
		steps, times = append(steps, float64(step)), append(times, t.Readings[0])
		if math.IsNaN(t.Readings[0]) {
			times[len(times)-1] = t.Readings[1]
		}
	}
	return times, steps
}

var unitNames = map[float64]string{1: "seconds", 1e-3: "milliseconds", 1e-6: "microseconds", 1e-9: "nanoseconds"}

// timeUnit returns the seconds in one unit of a column, or 0 if that is not known, and whether it is an assumption.
func (t *Table) timeUnit(column int, first float64) (seconds float64, assumed bool) {
	name, unit := t.nameAndUnit(column)
	stated := cmp.Or(secondsIn[strings.ToLower(unit)], secondsIn[name])
	switch {
	case !t.Numeric[column]:
		return 1, false
	case stated != 0:
		return stated, false
	case clock.EpochUnit(first) != 0 && name != "date":
		return clock.EpochUnit(first), true
	case unit == "" && math.Abs(first) < 1e9 && slices.Contains([]string{"time", "t", "elapsed", "x value"}, name):
		return 1, true
	}
	return 0, false
}
