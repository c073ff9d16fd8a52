package clock

import (
	"math"
	"math/bits"
	"time"
)

// Opening is the part of each week that has rows. The rest takes no time, so Monday follows Friday and a morning its evening.
type Opening struct {
	// Closed has a bit for each time.Weekday that has no rows.
	Closed uint8
	// Each other day Opens so many seconds after midnight, and lacks the seconds of its Night.
	Opens, Night float64
}

const weekend = 1<<time.Saturday | 1<<time.Sunday

// findHours finds the hours of the day that the rows keep to, if most days have them all. It takes local times.
func (g *Grid) findHours(locals []float64) {
	first, last := float64(day), 0.0
	for _, local := range locals {
		if first, last = min(first, timeOfDay(local)), max(last, timeOfDay(local)); last-first >= day-hour {
			return
		}
	}
	length := g.Step * math.Round((last-first)/g.Step+1)
	nights, usual := 0, 0
	for i := 1; i < len(locals); i++ {
		if evening, morning := locals[i-1], locals[i]; math.Floor(morning/day) > math.Floor(evening/day) {
			nights++
			if last-timeOfDay(evening)+timeOfDay(morning)-first < g.Step/2 {
				usual++
			}
		}
	}
	// One night may be an outage, unless the days are too long for the first times to show two.
	const longDay = 200
	if length <= day-hour && length > g.Step && 3*usual > 2*nights && (usual > 1 || length/g.Step >= longDay) {
		g.Night = day - length
		g.Opens = min(max(first-slack*g.Step, 0), g.Night)
	}
}

// findClosedDays finds the days of the week that the rows always skip.
func (g *Grid) findClosedDays(locals []float64) {
	if g.Step > day*(1+slack) && math.Mod(g.Step, day) != 0 || g.Step >= week {
		return
	}
	closed := uint8(1<<7 - 1)
	days := 0
	for i, local := range locals {
		if closed &^= 1 << weekdayOf(local); closed == 0 {
			return
		}
		if i == 0 || math.Floor(local/day) != math.Floor(locals[i-1]/day) {
			days++
		}
	}
	// One skip may be an outage, unless it is the weekend of an office.
	weeks := 3
	if closed == weekend && (g.Step > day/2 || g.Night > 0) {
		weeks = 1
	} else if closed == weekend {
		weeks = 2
	}
	if open := 7 - bits.OnesCount8(closed); open > 1 && days > weeks*open {
		g.Closed, g.Step = closed, min(g.Step, day)
	}
}

func timeOfDay(local float64) float64 { return local - day*math.Floor(local/day) }

func weekdayOf(local float64) time.Weekday {
	return time.Weekday((int64(math.Floor(local/day))%7 + 7 + int64(time.Thursday)) % 7) // 1970 began on a Thursday.
}

func (o Opening) isAlways() bool { return o == Opening{} }

func (o Opening) isClosedDay(local float64) bool { return o.Closed&(1<<weekdayOf(local)) != 0 }

func (o Opening) isNight(local float64) bool { return timeOfDay(local-o.Opens) >= o.openDay() }

func (o Opening) openDay() float64 { return day - o.Night }

func (o Opening) openWeek() float64 { return o.openDay() * float64(7-bits.OnesCount8(o.Closed)) }

// openTime counts the open seconds from 1970 to a local time.
func (o Opening) openTime(local float64) float64 {
	weeks := math.Floor(local / week)
	open, rest := weeks*o.openWeek(), local-weeks*week
	for start := o.Opens; start < min(rest, week); start += day {
		if !o.isClosedDay(start) {
			open += min(rest-start, o.openDay())
		}
	}
	return open
}

// fromOpenTime undoes openTime.
func (o Opening) fromOpenTime(open float64) float64 {
	weeks := math.Floor(open / o.openWeek())
	start, rest := o.Opens, open-weeks*o.openWeek()
	for ; start < week && (o.isClosedDay(start) || rest >= o.openDay()); start += day {
		if !o.isClosedDay(start) {
			rest -= o.openDay()
		}
	}
	return weeks*week + start + rest
}
