package clock

import (
	"math"
	"math/bits"
	"time"
)

// The values of Grid.Day that move from month to month.
const (
	lastDay = -1 - iota
	lastWorkingDay
	firstWorkingDay
)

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
		return g.instant(secondsOf(date)+timeOfDay(local), t)
	case g.Days != 0:
		return g.instant(g.afterParts(g.local(t), steps), t)
	case !g.isAlways():
		return g.instant(g.fromOpenTime(g.openTime(g.local(t))+span), t)
	case g.isDated() && math.Mod(g.Step, day) == 0:
		return g.instant(g.local(t)+span, t)
	}
	return g.value(&t) + span
}

// findMonths makes the step so many months, if one day of the month explains most of the dates. Holidays move a few.
func (g *Grid) findMonths(locals []float64) {
	const shortestMonth = 27 * day // February, less an hour and some slack
	if g.Step < shortestMonth || g.Step > 100*year {
		return
	}
	dates := make([]time.Time, len(locals))
	latest := 0
	for i, local := range locals {
		dates[i] = civil(local)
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

// findPartsOfMonths makes the step a half or a third of a month, if the dates keep to two or three of its days.
func (g *Grid) findPartsOfMonths(locals []float64) {
	parts := math.Round(month / g.Step)
	if parts < 2 || parts > 3 || len(locals) <= 2*int(parts) {
		return
	}
	var days uint32
	for _, local := range locals {
		days |= dayBit(local)
	}
	if bits.OnesCount32(days) == int(parts) {
		g.Days, g.Step = days, month/parts
	}
}

// dayBit returns a date's bit of Grid.Days.
func dayBit(local float64) uint32 {
	if civil(local+day).Day() == 1 {
		return 1
	}
	return 1 << civil(local).Day()
}

// afterParts returns the date that is so many of Grid.Days after another.
func (g *Grid) afterParts(local float64, steps int64) float64 {
	// Each day has come once a month.
	parts, c := int64(bits.OnesCount32(g.Days)), civil(local)
	months := math.Floor(float64(steps-1) / float64(parts))
	date := c.Day()
	if dayBit(local) == 1 {
		date = lastDay
	}
	local = secondsOf(dayOfMonth(c.Year(), c.Month()+time.Month(months), date)) + timeOfDay(local)
	for left := steps - int64(months)*parts; left > 0; {
		if local += day; g.Days&dayBit(local) != 0 {
			left--
		}
	}
	return local
}
