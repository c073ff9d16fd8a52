package clock

import (
	"math"
	"math/bits"
	"slices"
	"time"
)

// The values of Grid.Day that move from month to month.
const (
	lastDay = -1 - iota
	lastWorkingDay
	firstWorkingDay
)

const weekend = 1<<time.Saturday | 1<<time.Sunday

// local returns what the clock on the wall showed at a date, in seconds from 1970.
func (g *Grid) local(t Time) float64 {
	v := g.value(&t)
	if g.zone == nil {
		return v + float64(t.Offset)
	}
	_, offset := civil(v).In(g.zone).Zone()
	return v + float64(offset)
}

// instant undoes local. With no zone, the offset stays that of an earlier date.
func (g *Grid) instant(local float64, earlier Time) float64 {
	if g.zone == nil {
		return local - float64(earlier.Offset)
	}
	c := civil(local)
	return secondsOf(time.Date(c.Year(), c.Month(), c.Day(), c.Hour(), c.Minute(), c.Second(), c.Nanosecond(), g.zone))
}

// after returns the value of the time so many steps after another. Days and months follow the clock on the wall.
func (g *Grid) after(t Time, steps int64) float64 {
	span := float64(steps) * g.Step
	switch {
	case g.Months > 0:
		local := g.local(t)
		c := civil(local)
		date := dayOfMonth(c.Year(), c.Month()+time.Month(steps*int64(g.Months)), g.Day)
		return g.instant(secondsOf(date)+local-day*math.Floor(local/day), t)
	case g.Closed != 0:
		return g.instant(g.fromOpenTime(g.openTime(g.local(t))+span), t)
	case g.isDated() && math.Mod(g.Step, day) == 0:
		return g.instant(g.local(t)+span, t)
	}
	return g.value(&t) + span
}

// findMonths makes the step so many months, if one day of the month explains most of the dates. Holidays move a few.
func (g *Grid) findMonths(times []Time) {
	const shortestMonth = 27 * day // February, less an hour and some slack
	if g.Step < shortestMonth || g.Step > 100*year {
		return
	}
	dates := make([]time.Time, len(times))
	latest := 0
	for i, t := range times {
		dates[i] = civil(g.local(t))
		latest = max(latest, dates[i].Day())
	}
	most := 2 * len(dates) / 3
	for _, rule := range []int{lastDay, dates[0].Day(), dates[len(dates)-1].Day(), latest, lastWorkingDay, firstWorkingDay} {
		explained := 0
		for _, d := range dates {
			if dayOfMonth(d.Year(), d.Month(), rule).Day() == d.Day() {
				explained++
			}
		}
		if explained > most {
			g.Day, most = rule, explained
		}
	}
	if g.Day != 0 {
		g.Months = int(math.Round(g.Step / month))
		g.Step = float64(g.Months) * month
	}
}

// dayOfMonth returns the date that a value of Grid.Day stands for. A month that is too short gives its last day.
func dayOfMonth(year int, month time.Month, rule int) time.Time {
	first := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	date, towards := first.AddDate(0, 1, -1), -1
	switch {
	case rule > 0:
		return first.AddDate(0, 0, min(rule, date.Day())-1)
	case rule == lastDay:
		return date
	case rule == firstWorkingDay:
		date, towards = first, 1
	}
	for weekend&(1<<date.Weekday()) != 0 {
		date = date.AddDate(0, 0, towards)
	}
	return date
}

// findClosedDays finds the one or two days of the week that the rows always skip.
func (g *Grid) findClosedDays(times []Time) {
	if g.Step > day*(1+slack) {
		return
	}
	closed := uint8(1<<7 - 1)
	days := make([]float64, len(times))
	for i, t := range times {
		local := g.local(t)
		if closed &^= 1 << weekdayOf(local); closed == 0 {
			return
		}
		days[i] = math.Floor(local / day)
	}
	// One skip may be an outage, unless daily rows skip just the weekend.
	enough := 2 * 7
	if closed == weekend && g.Step > day/2 {
		enough = 7
	} else if closed != weekend {
		enough = 3 * 7
	}
	count := bits.OnesCount8(closed)
	if count <= 2 && len(slices.Compact(days)) > enough/7*(7-count) {
		g.Closed = closed
	}
}

func weekdayOf(local float64) time.Weekday {
	return time.Weekday((int64(math.Floor(local/day))%7 + 7 + int64(time.Thursday)) % 7) // 1970 began on a Thursday.
}

func (g *Grid) isClosed(local float64) bool { return g.Closed&(1<<weekdayOf(local)) != 0 }

func (g *Grid) openWeek() float64 { return day * float64(7-bits.OnesCount8(g.Closed)) }

// openTime counts the seconds from 1970 to a local time, but for those of closed days.
func (g *Grid) openTime(local float64) float64 {
	weeks := math.Floor(local / week)
	open, rest := weeks*g.openWeek(), local-weeks*week
	for start := 0.0; start < min(rest, week); start += day {
		if !g.isClosed(start) {
			open += min(rest-start, day)
		}
	}
	return open
}

// fromOpenTime undoes openTime.
func (g *Grid) fromOpenTime(open float64) float64 {
	weeks := math.Floor(open / g.openWeek())
	rest := open - weeks*g.openWeek()
	for start := 0.0; start <= rest && start < week; start += day {
		if g.isClosed(start) {
			rest += day
		}
	}
	return weeks*week + rest
}
