// Package clock is the calendar. It reads times, finds the [Grid] that they lie on, gives each row its place on a
// [Line], and continues them. Outputs carry times as they were written.
package clock

import (
	"math"
	"strings"
	"time"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/cell"
)

// Lengths of time, in seconds. A year and a month are the Gregorian means.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	year   = 365.2425 * day
	month  = year / 12
)

// Time is a number as written, the seconds of a date from 1970 in UTC, or the seconds of a time of day or of a duration
// such as 3 days 04:00:00.
type Time struct {
	// Readings are with the day first and with the month first. They differ for a date such as 01/02/2024.
	Readings [2]float64
	Kind     Kind
	// Offset is the seconds east of UTC that a date states.
	Offset int32
}

// Kind is how a time is written.
type Kind uint8

// The kinds.
const (
	Number Kind = iota
	Date
	TimeOfDay
)

// None is the time of a row that has none.
var None = Numbered(math.NaN())

// Numbered returns a time that is a plain number.
func Numbered(v float64) Time { return Time{Readings: [2]float64{v, v}} }

// At returns the date that is so many seconds after 1970 began.
func At(seconds float64) Time { return Time{Readings: [2]float64{seconds, seconds}, Kind: Date} }

func (t Time) isNone() bool { return math.IsNaN(t.Readings[0]) && math.IsNaN(t.Readings[1]) }

// Join returns the listed cells as one text, such as a date and then a time of day, or a year and a month.
func Join(cells []string, listed []int) string {
	if len(listed) == 1 {
		return cells[listed[0]]
	}
	// A date may be stored as a timestamp at midnight, and a year or an hour as a float.
	parts := pick.At(cells, listed)
	for i, part := range parts {
		if !strings.Contains(part, ":") {
			parts[i] = strings.TrimSuffix(part, ".0")
		}
	}
	return strings.Replace(strings.Join(parts, " "), " 00:00:00 ", " ", 1)
}

// Parse reads a number, a date, a time of day, or a date and a time with any zone. Other text gives None.
func Parse(text string) (_ Time, ok bool) {
	if mayBeNumber(text) {
		if v, ok := cell.ParsePlain(text); ok && v-v == 0 {
			return Numbered(v), true
		}
	}
	var s scanned
	if !s.scan(text) {
		return None, false
	}
	isDuration := s.period == 'd' && s.dateNumbers == 1
	if days := float64(s.numbers[0].value); isDuration && s.numbers[0].before == '-' {
		s.seconds -= days * day
	} else if isDuration {
		s.seconds += days * day
	}
	if isDuration || s.dateNumbers == 0 && s.month == 0 {
		return Time{Readings: [2]float64{s.seconds, s.seconds}, Kind: TimeOfDay}, true
	}
	dayFirst, monthFirst := s.layouts()
	t := Time{Kind: Date, Offset: s.offset}
	t.Readings[0] = s.midnight(dayFirst) + s.seconds
	t.Readings[1] = t.Readings[0]
	if monthFirst != dayFirst {
		t.Readings[1] = s.midnight(monthFirst) + s.seconds
	}
	return t, !t.isNone()
}

// Spell writes a date in UTC as pandas does, with 0, 3, 6 or 9 digits after the second, and its offset if it is zoned.
func Spell(t time.Time, zoned bool) string {
	layout := time.DateTime
	switch ns := t.Nanosecond(); {
	case ns%1e3 != 0:
		layout += ".000000000"
	case ns%1e6 != 0:
		layout += ".000000"
	case ns != 0:
		layout += ".000"
	}
	if zoned {
		layout += "-07:00"
	}
	return t.UTC().Format(layout)
}

// mayBeNumber spares a date the cost of failing as a number.
func mayBeNumber(text string) bool {
	for i := 1; i < len(text); i++ {
		if c := text[i]; c == ':' || c == '/' || c == ' ' || c == '-' && isDigit(text[i-1]) {
			return false
		}
	}
	return true
}

// midnight returns the start of a day, or NaN if there is no such day.
func midnight(year, month, day int) float64 {
	if year > 9999 || month < 1 || month > 12 || day < 1 || day > 31 {
		return math.NaN()
	}
	return float64(time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix())
}

// compactDate reads a number's digits as a year and a month, and then any day, hour, minute and second.
// It returns NaN unless they are those, in a year from 1800 to 2199.
func compactDate(v float64) float64 {
	const firstYear, lastYear = 1800, 2199
	if v != math.Trunc(v) || v < 100*firstYear || v > 1e10*(lastYear+1) {
		return math.NaN()
	}
	n := int64(v)
	if n < 1e6 {
		n = 100*n + 1
	}
	for n < 1e12 {
		n *= 100
	}
	pair := func(place int64) int { return int(n / place % 100) }
	if y := n / 1e10; y < firstYear || y > lastYear || pair(1e4) > 23 || pair(1e2) > 59 || pair(1) > 59 {
		return math.NaN()
	}
	return midnight(int(n/1e10), pair(1e8), pair(1e6)) + float64(hour*pair(1e4)+60*pair(1e2)+pair(1))
}

// EpochUnit returns the seconds in a unit, if a number could be a time from 1990 to 2100 counted from 1970, or else 0.
func EpochUnit(v float64) float64 {
	for _, unit := range []float64{1, 1e-3, 1e-6, 1e-9} {
		if v*unit > 6e8 && v*unit < 4e9 {
			return unit
		}
	}
	return 0
}

// civil returns the date and time of day of so many seconds from 1970.
func civil(seconds float64) time.Time {
	whole := math.Floor(seconds)
	return time.Unix(int64(whole), int64(math.Round(1e9*(seconds-whole)))).UTC()
}

func secondsOf(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }
