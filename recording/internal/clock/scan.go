package clock

import (
	"math"
	"slices"
	"strings"
	"time"
)

// scanned is the numbers and words of a date and time, with their places in its text.
type scanned struct {
	// numbers has those of the date, then of the time of day, and then of the offset from UTC.
	numbers                          [9]number
	count, dateNumbers, clockNumbers int

	month    int  // 1 to 12 if it is named
	period   byte // q, m or w if a quarter, month or week is numbered, as in 2024-Q1, and d for a duration in days
	meridiem byte // a or p, or 0 on a 24-hour clock

	monthAt, weekdayAt, meridiemAt span

	// seconds is the time of day, less the offset.
	seconds float64
	offset  int32
}

type span struct{ start, end int }

func (s span) width() int { return s.end - s.start }

type number struct {
	span
	value  int
	before byte // the character before it
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("sunday monday tuesday wednesday thursday friday saturday")
	// fillers are the other words that a time may hold.
	fillers = strings.Fields("utc gmt cet cest bst est edt cst cdt mst mdt pst pdt jst ist")
)

func (s *scanned) scan(text string) bool {
	for at := 0; at < len(text); {
		var ok bool
		end := at + 1
		switch c := text[at]; {
		case isDigit(c):
			for end < len(text) && isDigit(text[end]) {
				end++
			}
			ok = s.digits(text, span{at, end})
		case isLetter(c):
			for end < len(text) && isLetter(text[end]) {
				end++
			}
			ok = s.word(text[at:end], span{at, end})
		default:
			ok = strings.IndexByte(" -+/.,:_[]", c) >= 0
		}
		if !ok {
			return false
		}
		at = end
	}
	s.dateNumbers = slices.IndexFunc(s.numbers[:s.count], func(n number) bool { return n.before == ':' }) - 1
	if s.dateNumbers >= 0 {
		return s.timeOfDay(s.numbers[s.dateNumbers:s.count])
	}
	// With no colon, an hour and a minute may still follow a year, a month and a day.
	if s.dateNumbers = s.count; s.count > 3 && s.numbers[0].width() == 4 {
		hours, minutes := s.numbers[3].value, s.numbers[4].value
		s.dateNumbers, s.clockNumbers, s.seconds = 3, s.count-3, float64(hour*hours+minute*minutes)
		return s.clockNumbers <= 2 && hours <= 24 && minutes < 60
	}
	return s.count > 0
}

// digits takes a run of digits. In 20240131T235959 and 202401312359, each pair after the year is a number of its own.
func (s *scanned) digits(text string, run span) bool {
	const yearDigits, dateNumbers, mostDigits = 4, 3, 18
	compact := run.width()%2 == 0 && (run.start == 0 && run.width() > yearDigits || run.start == len("20240131T") && s.count == dateNumbers && text[run.start-1] == 'T')
	for at := run.start; at < run.end; s.count++ {
		if s.count == len(s.numbers) || run.width() > mostDigits {
			return false
		}
		n := number{span: span{at, run.end}}
		switch {
		case compact && at == 0:
			n.end = yearDigits
		case compact:
			n.end = at + 2
		}
		switch {
		case at > run.start && s.count > dateNumbers:
			n.before = ':'
		case at > run.start:
			n.before = '-'
		case at > 0:
			n.before = text[at-1]
		}
		for ; at < n.end; at++ {
			n.value = 10*n.value + int(text[at]-'0')
		}
		s.numbers[s.count] = n
	}
	return true
}

func (s *scanned) word(word string, at span) bool {
	if len(word) == 1 {
		letter := word[0] | 0x20 // in lower case
		if strings.IndexByte("qmw", letter) >= 0 {
			s.period = letter
		}
		return strings.IndexByte("qmwtz", letter) >= 0
	}
	word = strings.ToLower(word)
	abbreviates := func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) }
	switch month := slices.IndexFunc(months, abbreviates); {
	case word == "am" || word == "pm":
		s.meridiem, s.meridiemAt = word[0], at
	case word == "day" || word == "days":
		s.period = 'd'
	case month >= 0:
		s.month, s.monthAt = month+1, at
	case slices.ContainsFunc(weekdays, abbreviates):
		s.weekdayAt = at
	default:
		return slices.Contains(fillers, word)
	}
	return true
}

// timeOfDay reads hours:minutes, and then any seconds, fraction and offset from UTC.
func (s *scanned) timeOfDay(n []number) (ok bool) {
	hours := n[0].value
	if s.meridiem != 0 {
		hours %= 12
	}
	if s.meridiem == 'p' {
		hours += 12
	}
	if n[1].width() != 2 || n[1].value >= 60 {
		return false
	}
	s.seconds, s.clockNumbers = hour*float64(hours)+60*float64(n[1].value), 2
	if len(n) > 2 && n[2].before == ':' {
		s.seconds, s.clockNumbers = s.seconds+float64(n[2].value), 3
	}
	if rest := n[s.clockNumbers:]; len(rest) > 0 && strings.IndexByte(".,:", rest[0].before) >= 0 {
		s.seconds += float64(rest[0].value) / math.Pow10(rest[0].width())
		s.clockNumbers++
	}
	zone := n[s.clockNumbers:]
	if len(zone) == 0 {
		return true
	}
	hours, minutes := zone[0].value, 0
	if zone[0].width() == 4 {
		hours, minutes = hours/100, hours%100
	} else if len(zone) == 2 && zone[1].before == ':' {
		minutes, zone = zone[1].value, zone[:1]
	}
	s.offset = int32(hour*hours + 60*minutes)
	if zone[0].before == '-' {
		s.offset = -s.offset
	}
	s.seconds -= float64(s.offset)
	return len(zone) == 1 && hours < 24 && minutes < 60 && (zone[0].before == '+' || zone[0].before == '-')
}

// A layout says which of a date's numbers is which. A part that has no number is absent.
type layout struct {
	year int
	// month is also the number of a quarter or a week.
	month, day int
}

const absent = -1

var noLayout = layout{absent, absent, absent}

// layouts returns the date's layout in each reading.
func (s *scanned) layouts() (dayFirst, monthFirst layout) {
	n := s.numbers[:s.dateNumbers]
	isYear := func(i int) bool { return n[i].width() == 4 }
	only := noLayout
	switch named := s.month != 0; {
	case named && len(n) == 2 && isYear(0):
		only = layout{0, absent, 1}
	case named && len(n) == 2:
		only = layout{1, absent, 0}
	case named && len(n) == 1 && (isYear(0) || n[0].before == '-' && s.count == 1):
		only = layout{0, absent, absent}
	case named:
	case len(n) == 2 && isYear(0) && (s.period != 0 || n[1].before == '-' || n[1].before == '/' || n[1].before == ' '):
		only = layout{0, 1, absent}
	case len(n) == 2 && isYear(1) && (s.period != 0 || n[1].before == '-' || n[1].before == '/'):
		only = layout{1, 0, absent}
	case s.period != 0:
	case len(n) == 3 && isYear(0):
		only = layout{0, 1, 2}
	case len(n) == 3 && n[2].width()%2 == 0 && n[1].before == n[2].before && n[1].before != ' ':
		return layout{2, 1, 0}, layout{2, 0, 1}
	}
	return only, only
}

// midnight returns the date's start in a layout, or NaN if that is impossible.
func (s *scanned) midnight(l layout) float64 {
	if l == noLayout {
		return math.NaN()
	}
	y, m, d := s.numbers[l.year].value, s.month, 1
	if l.month != absent {
		m = s.numbers[l.month].value
	}
	if l.day != absent {
		d = s.numbers[l.day].value
	}
	if s.numbers[l.year].width() <= 2 {
		y = 1969 + (y+31)%100 // as POSIX reads two digits
	}
	switch {
	case s.period == 'q':
		m = 3*m - 2
	case s.period == 'w' && m >= 1 && m <= 53:
		// A year's first week is the one with 4 January in it.
		fourth := time.Date(y, time.January, 4, 0, 0, 0, 0, time.UTC)
		return float64(fourth.Unix()) + float64(week*(m-1)-day*int((fourth.Weekday()+6)%7))
	}
	return midnight(y, m, d)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
