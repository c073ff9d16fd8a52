// Package clock reads times well enough to compare them. Outputs carry them as they were written.
package clock

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rffbank/rffbank/internal/pick"
	"github.com/rffbank/rffbank/internal/text/cell"
)

// Time is a number as written, or the seconds of a date or a time of day.
type Time struct {
	// Readings are with the day first and with the month first. They differ for a date such as 01/02/2024.
	Readings [2]float64
	Kind     Kind
}

// Kind is how a time is written.
type Kind int

// The kinds.
const (
	Number Kind = iota
	Date
	TimeOfDay
)

// Join returns the listed cells as one text, such as a date and then a time of day.
func Join(cells []string, listed []int) string {
	if len(listed) == 1 {
		return cells[listed[0]]
	}
	// A date beside its time of day may be stored as a timestamp at midnight.
	return strings.Replace(strings.Join(pick.At(cells, listed), " "), " 00:00:00 ", " ", 1)
}

// Parse reads a number, a date, a time of day, or a date and a time with any zone.
func Parse(text string) (Time, bool) {
	if !strings.ContainsAny(text, ":/ ") {
		if v, ok := cell.ParsePlain(text); ok {
			return Time{Readings: [2]float64{v, v}}, !math.IsNaN(v)
		}
	}
	var s scanned
	if !s.scan(text) {
		return Time{}, false
	}
	numbers := s.numbers[:s.count]
	hour := slices.IndexFunc(numbers, func(n number) bool { return n.before == ':' }) - 1
	date, seconds := numbers, 0.0
	if hour >= 0 {
		var ok bool
		if seconds, ok = s.timeOfDay(numbers[hour:]); !ok {
			return Time{}, false
		}
		date = numbers[:hour]
	}
	if hour == 0 && s.month == 0 {
		return Time{Readings: [2]float64{seconds, seconds}, Kind: TimeOfDay}, true
	}
	dayFirst, monthFirst := s.midnights(date)
	if math.IsNaN(dayFirst) && math.IsNaN(monthFirst) {
		return Time{}, false
	}
	return Time{Readings: [2]float64{dayFirst + seconds, monthFirst + seconds}, Kind: Date}, true
}

// timeOfDay reads hours:minutes, and then any seconds, fraction and offset from UTC.
func (s *scanned) timeOfDay(n []number) (seconds float64, ok bool) {
	hours := n[0].value
	if s.meridiem != 0 {
		hours = math.Mod(hours, 12)
	}
	if s.meridiem == 'p' {
		hours += 12
	}
	if n[1].digits != 2 || n[1].value >= 60 {
		return 0, false
	}
	seconds, n = 3600*hours+60*n[1].value, n[2:]
	if len(n) > 0 && n[0].before == ':' {
		seconds, n = seconds+n[0].value, n[1:]
	}
	if len(n) > 0 && strings.IndexByte(".,:", n[0].before) >= 0 {
		seconds, n = seconds+n[0].value/math.Pow10(n[0].digits), n[1:]
	}
	if len(n) == 0 {
		return seconds, true
	}
	offset := 3600 * n[0].value
	if n[0].digits == 4 {
		offset = 3600*math.Floor(n[0].value/100) + 60*math.Mod(n[0].value, 100)
	} else if len(n) == 2 && n[1].before == ':' {
		offset, n = offset+60*n[1].value, n[:1]
	}
	if n[0].before == '-' {
		offset = -offset
	}
	return seconds - offset, len(n) == 1 && (n[0].before == '+' || n[0].before == '-')
}

// midnights returns a date's start in each reading, or NaN for one that is impossible.
func (s *scanned) midnights(n []number) (dayFirst, monthFirst float64) {
	const yearDigits = 4
	only := math.NaN()
	switch {
	case s.month != 0 && len(n) == 2 && n[0].digits == yearDigits:
		only = midnight(n[0].value, s.month, n[1].value)
	case s.month != 0 && len(n) == 2:
		only = midnight(n[1].value, s.month, n[0].value)
	case s.month != 0:
	case len(n) == 2 && n[0].digits == yearDigits && n[1].before == '-':
		only = midnight(n[0].value, n[1].value, 1)
	case len(n) == 3 && n[0].digits == yearDigits:
		only = midnight(n[0].value, n[1].value, n[2].value)
	case len(n) == 3 && n[2].digits%2 == 0 && n[1].before == n[2].before && n[1].before != ' ':
		return midnight(n[2].value, n[1].value, n[0].value), midnight(n[2].value, n[0].value, n[1].value)
	}
	return only, only
}

func midnight(year, month, day float64) float64 {
	if year > 9999 || month < 1 || month > 12 || day < 1 || day > 31 {
		return math.NaN()
	}
	if year < 69 {
		year += 2000
	} else if year < 100 {
		year += 1900
	}
	return float64(time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC).Unix())
}
