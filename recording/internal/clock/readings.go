package clock

import (
	"errors"
	"math"
	"slices"
	"time"
)

// ErrTwoReadings is the fault of dates such as 01/02/2024, if nothing shows which number is the day and it matters.
var ErrTwoReadings = errors.New("the dates fit both with the day first and with the month first")

// bothReadings returns the grid of some dates in each reading. tied is set if both read every date, and as many rows are one step apart.
func bothReadings(times []Time, zone *time.Location) (days, months Grid, tied bool) {
	if slices.ContainsFunc(times, func(t Time) bool { return !t.isNone() && (t.Kind != Date || math.IsNaN(t.Readings[0]+t.Readings[1])) }) {
		return days, months, false
	}
	days, months = Fit(times, zone, DayFirst), Fit(times, zone, MonthFirst)
	return days, months, days.Step > 0 && months.Step > 0 && days.census(times).single == months.census(times).single
}

// weighReadings notes whether a line's first times leave its reading open, and whether their steps depend on it.
func (l *Line) weighReadings(head []Time) {
	if l.rules.Reading != Either || l.Reading != DayFirst && l.Reading != MonthFirst || !l.Last.isNone() {
		return
	}
	days, months, tied := bothReadings(head, l.zone)
	l.tied = tied
	for i := 1; tied && l.Even && i < len(head); i++ {
		inDays, inMonths := days.elapsed(&head[i-1], &head[i])/days.Step, months.elapsed(&head[i-1], &head[i])/months.Step
		if inDays < 0 || inMonths < 0 {
			// Rows are taken to be in order if they can be.
			l.tied, l.torn = false, false
			return
		}
		l.torn = l.torn || math.Abs(inDays-inMonths) > 0.5
	}
}

// CheckFuture returns ErrTwoReadings if the n times that Continue gives depend on a reading that nothing has settled.
func CheckFuture(recent []string, line Line, n int) error {
	var last scanned
	if line.rules.Reading != Either || line.Reading != Either && !line.tied || len(recent) == 0 || !last.scan(recent[len(recent)-1]) || last.dateNumbers == 0 {
		return nil
	}
	if dayFirst, monthFirst := last.layouts(); dayFirst == monthFirst {
		return nil
	}
	_, times := parseEach(recent)
	if _, _, tied := bothReadings(times, line.zone); !tied {
		return nil
	}
	inDays, _ := Continue(recent, Unplaced(line.zone, DayFirst), n)
	inMonths, _ := Continue(recent, Unplaced(line.zone, MonthFirst), n)
	if !slices.Equal(inDays, inMonths) {
		return ErrTwoReadings
	}
	return nil
}

// parseEach leaves out the texts that are no times.
func parseEach(all []string) (texts []string, times []Time) {
	for _, text := range all {
		if t, ok := Parse(text); ok {
			texts, times = append(texts, text), append(times, t)
		}
	}
	return texts, times
}

// allReadAlike reports whether some times are equally far apart in both readings.
func allReadAlike(times []Time) bool {
	for i := range times {
		a, b := &times[0].Readings, &times[i].Readings
		if !(math.Abs((b[0]-a[0])-(b[1]-a[1])) < 1) {
			return false
		}
	}
	return true
}

// readsAll reports whether the grid can read each time of its kind.
func (g *Grid) readsAll(times []Time) bool {
	for i := range times {
		if times[i].Kind == g.Kind && math.IsNaN(g.value(&times[i])) {
			return false
		}
	}
	return true
}
