package clock

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// keptTimes are enough for their median step to be the usual one.
const keptTimes = 16

// Pace follows a series of times, in order to continue it.
type Pace struct {
	// recent has the last times, oldest first.
	recent []string
	// decisive is the first date that can be read in only one way. It tells 01/02 from 02/01.
	decisive string
	// settled says that there is no need to look for one.
	settled bool
}

// Add takes the next time.
func (p *Pace) Add(text string) {
	if len(p.recent) == keptTimes {
		p.recent = slices.Delete(p.recent, 0, 1)
	}
	p.recent = append(p.recent, strings.Clone(text))
	if p.settled {
		return
	}
	t, ok := Parse(text)
	p.settled = !ok || t.Kind != Date || strings.IndexFunc(text, unicode.IsPunct) > len("31")
	if math.IsNaN(t.Readings[0]) != math.IsNaN(t.Readings[1]) {
		p.decisive, p.settled = strings.Clone(text), true
	}
}

// Next returns the n times that follow at the usual step, spelled as the last ones were. If it cannot tell what they
// are, it returns the last with +1, +2 and so on after it, and false.
func (p *Pace) Next(n int) (times []string, ok bool) {
	spell := p.numbers()
	if spell == nil {
		spell = p.dates()
	}
	ok = spell != nil
	if !ok {
		last := strings.Join(p.recent[max(len(p.recent)-1, 0):], "")
		spell = func(steps int) string { return fmt.Sprintf("%s+%d", last, steps) }
	}
	for k := range n {
		times = append(times, spell(k+1))
	}
	return times, ok
}

// usualStep is the median of the steps forward between some values, or 0 if there is none.
func usualStep[T int64 | float64](values []T) T {
	var steps []T
	for i := 1; i < len(values); i++ {
		if values[i] > values[i-1] {
			steps = append(steps, values[i]-values[i-1])
		}
	}
	if steps == nil {
		return 0
	}
	slices.Sort(steps)
	return steps[(len(steps)-1)/2]
}

// numbers returns how to spell the time so many steps on, or nil unless the times are rising numbers.
func (p *Pace) numbers() func(steps int) string {
	var whole []int64
	var values []float64
	decimals := 0
	for _, text := range p.recent {
		v, err := strconv.ParseFloat(text, 64)
		if err != nil || v-v != 0 {
			return nil
		}
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			whole = append(whole, n)
		}
		_, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
		values, decimals = append(values, v), max(decimals, len(fraction))
	}
	// Nanoseconds since 1970 have more digits than a float64.
	if step := usualStep(whole); len(whole) == len(values) && step > 0 {
		return func(steps int) string { return strconv.FormatInt(whole[len(whole)-1]+int64(steps)*step, 10) }
	}
	if step := usualStep(values); step > 0 {
		return func(steps int) string {
			return strconv.FormatFloat(values[len(values)-1]+float64(steps)*step, 'f', decimals, 64)
		}
	}
	return nil
}

// layouts are the spellings that can be continued, as package time takes them. It reads fractions of a second unasked.
var layouts = func() (all []string) {
	dates := []string{
		"2006-01-02", "2006/01/02", "02/01/2006", "01/02/2006", "2/1/2006", "1/2/2006", "02.01.2006", "2.1.2006", "02-01-2006",
		"02/01/06", "01/02/06", "2/1/06", "1/2/06", "02-Jan-2006", "2 Jan 2006",
	}
	all = append(all, "2006-01")
	all = append(all, dates...)
	for _, clock := range []string{"15:04:05", "15:04", "3:04 PM", "3:04:05 PM"} {
		all = append(all, clock)
		for _, date := range dates {
			all = append(all, date+" "+clock)
		}
		for _, zone := range []string{"", "Z07:00", "-07:00", "-0700", "-07", " UTC"} {
			all = append(all, dates[0]+"T"+clock+zone, dates[0]+" "+clock+zone)
		}
	}
	return all
}()

// dates is numbers for dates and times of day. Of the layouts that spell the last one, that of the shortest stretch is taken.
func (p *Pace) dates() func(steps int) string {
	var best []time.Time
	var layout string
	for _, candidate := range layouts {
		if times := p.read(candidate); times != nil && (best == nil || span(times) < span(best)) {
			best, layout = times, candidate
		}
	}
	if best == nil {
		return nil
	}
	last := best[len(best)-1]
	layout = p.withFraction(layout)
	if months := monthlyStep(best); months > 0 {
		return func(steps int) string { return addMonths(last, steps*months).Format(layout) }
	}
	var offsets []int64
	for _, t := range best {
		offsets = append(offsets, int64(t.Sub(last)))
	}
	step := time.Duration(usualStep(offsets))
	if step == 0 {
		return nil
	}
	return func(steps int) string {
		// A Duration would overflow after 292 years.
		seconds, rest := int64(steps)*int64(step/time.Second), int64(steps)*int64(step%time.Second)
		return time.Unix(last.Unix()+seconds, int64(last.Nanosecond())+rest).In(last.Location()).Format(layout)
	}
}

// fraction matches seconds and their decimals.
var fraction = regexp.MustCompile(`(:\d\d)\.(\d{1,9})`)

// withFraction gives a layout's seconds as many decimals as any recent time has. Writers often leave out those that are 0.
func (p *Pace) withFraction(layout string) string {
	decimals := 0
	for _, text := range p.recent {
		if match := fraction.FindStringSubmatch(text); match != nil {
			decimals = max(decimals, len(match[2]))
		}
	}
	if decimals == 0 {
		return layout
	}
	return strings.Replace(layout, ":05", ":05."+strings.Repeat("0", decimals), 1)
}

func span(times []time.Time) time.Duration { return times[len(times)-1].Sub(times[0]).Abs() }

// read returns the recent times, or nil unless the layout reads them all and spells the last as it is.
func (p *Pace) read(layout string) (times []time.Time) {
	if len(p.recent) == 0 {
		return nil
	}
	last := p.recent[len(p.recent)-1]
	// In UTC, an offset stays as it is written, whatever this machine's zone.
	if t, err := time.ParseInLocation(layout, last, time.UTC); err != nil || t.Format(layout) != fraction.ReplaceAllString(last, "$1") {
		return nil
	}
	if _, err := time.Parse(layout, p.decisive); err != nil && p.decisive != "" {
		return nil
	}
	for _, text := range p.recent {
		t, err := time.ParseInLocation(layout, text, time.UTC)
		if err != nil {
			return nil
		}
		times = append(times, t)
	}
	return times
}

func endsMonth(t time.Time) bool { return t.AddDate(0, 0, 1).Day() == 1 }

// monthlyStep is the usual step in months, or 0 unless the times are all on one day of their month, or all on its last.
func monthlyStep(times []time.Time) int {
	var months []int64
	for _, t := range times {
		if t.Day() != times[0].Day() && (!endsMonth(t) || !endsMonth(times[0])) {
			return 0
		}
		month := int64(12*t.Year() + int(t.Month()))
		if slices.Contains(months, month) {
			return 0
		}
		months = append(months, month)
	}
	return int(usualStep(months))
}

func addMonths(t time.Time, months int) time.Time {
	if endsMonth(t) {
		return t.AddDate(0, 0, 1).AddDate(0, months, 0).AddDate(0, 0, -1)
	}
	return t.AddDate(0, months, 0)
}
