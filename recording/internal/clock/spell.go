package clock

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Recent is how many of a series' last times show how they are spelled, and their step if it is not known.
const Recent = 32

// Continue returns the n times that follow a series, spelled as its recent ones are. The line is the one that placed its
// rows, or has no more than a zone. If the times cannot be told, they are the last with +1, +2 and so on, and ok is false.
func Continue(recent []string, line Line, n int) (times []string, ok bool) {
	texts, parsed := parseEach(recent)
	// The rows ahead are steps of the line's grid, unless the last rows no longer keep to it.
	g := line.Grid
	c := g.census(parsed)
	keepsToGrid := g.Even && c.unread == 0 && 2*c.short <= c.forward
	if !keepsToGrid {
		g = Fit(parsed, line.zone, line.rules.Reading)
	}
	if g.Step == 0 || len(texts) == 0 {
		for k := range n {
			times = append(times, fmt.Sprintf("%s+%d", strings.Join(recent[max(len(recent)-1, 0):], ""), k+1))
		}
		return times, false
	}
	last, since := parsed[len(parsed)-1], int64(0)
	if keepsToGrid {
		last, since = line.Last, line.Since
	}
	spell := g.numberSpeller(texts)
	if g.Kind != Number || g.Reading == Compact {
		spell = g.dateSpeller(texts)
	}
	for k := range int64(n) {
		times = append(times, spell(last, since+k+1))
	}
	return times, true
}

// A speller spells the time so many steps after another.
type speller func(from Time, steps int64) string

// numberSpeller gives as many decimals as any of the examples has.
func (g *Grid) numberSpeller(examples []string) speller {
	decimals := 0
	for _, text := range examples {
		t, _ := Parse(text)
		_, fraction, _ := strings.Cut(strconv.FormatFloat(t.Readings[0], 'f', -1, 64), ".")
		decimals = max(decimals, len(fraction))
	}
	unit := 1.0
	if g.Epoch != 0 {
		unit = g.Epoch
	}
	// Nanoseconds since 1970 have more digits than a float64, so the last two give the last digits of the step.
	const rounding = 512
	step := g.Step / unit
	last, notWhole := strconv.ParseInt(examples[len(examples)-1], 10, 64)
	before, _ := strconv.ParseInt(examples[max(len(examples)-2, 0)], 10, 64)
	if last > 1<<53 && math.Abs(float64(last-before)-step) < rounding {
		step = float64(last - before)
	}
	return func(from Time, steps int64) string {
		span := float64(steps) * step
		if g.Months > 0 || g.Days != 0 || !g.isAlways() {
			span = (g.after(from, steps) - g.value(&from)) / unit
		}
		if decimals == 0 && notWhole == nil && float64(last) == from.Readings[0] {
			return strconv.FormatInt(last+int64(math.Round(span)), 10)
		}
		return strconv.FormatFloat(from.Readings[0]+span, 'f', decimals, 64)
	}
}

// A template is the text of one date, whose parts are replaced by those of another.
type template struct {
	text string
	scanned
	layout
	// widths has the fewest digits that each number was written with.
	widths [len(scanned{}.numbers)]int
	// decimals are the digits after the second, and significant those of them that are not always zero.
	decimals, significant int
	fullNames, paddedHour bool
}

func (g *Grid) dateSpeller(examples []string) speller {
	t := &template{text: examples[len(examples)-1]}
	t.scan(t.text)
	dayFirst, monthFirst := t.layouts()
	if t.layout = dayFirst; g.Reading == MonthFirst {
		t.layout = monthFirst
	}
	for i, n := range t.numbers {
		t.widths[i] = n.width()
	}
	for _, text := range examples {
		t.learn(text)
	}
	return func(from Time, steps int64) string {
		quantum := time.Duration(math.Pow10(9 - min(t.significant, 9)))
		return t.spell(civil(g.after(from, steps) + float64(t.offset)).Round(quantum))
	}
}

// learn takes from another date what the template's own cannot show: whether 1 is 01, and the decimals of a second.
func (t *template) learn(text string) {
	var s scanned
	if !s.scan(text) || s.dateNumbers != t.dateNumbers {
		return
	}
	for i, n := range s.numbers[:min(s.dateNumbers+1, s.count)] {
		t.widths[i] = min(t.widths[i], n.width())
	}
	t.paddedHour = t.paddedHour || s.clockNumbers > 0 && text[s.numbers[s.dateNumbers].start] == '0'
	const withFraction = 4
	if s.clockNumbers == withFraction {
		fraction := s.numbers[s.dateNumbers+withFraction-1]
		t.decimals = max(t.decimals, fraction.width())
		t.significant = max(t.significant, len(strings.TrimRight(text[fraction.start:fraction.end], "0")))
	}
	t.fullNames = t.fullNames || s.monthAt.width() > len("Sept") || s.monthAt.width() == len("June") && s.month != int(time.September)
}

type replacement struct {
	span
	text string
}

func (t *template) spell(date time.Time) string {
	parts := slices.Concat(t.dateParts(date), t.clockParts(date))
	slices.SortFunc(parts, func(a, b replacement) int { return a.start - b.start })
	var text strings.Builder
	at := 0
	for _, part := range parts {
		text.WriteString(t.text[at:part.start])
		text.WriteString(part.text)
		at = part.end
	}
	return text.String() + t.text[at:]
}

func (t *template) number(i, value, width int) replacement {
	digits := strconv.Itoa(value)
	return replacement{t.numbers[i].span, strings.Repeat("0", max(width-len(digits), 0)) + digits}
}

// word spells a name in the case of the one that it replaces.
func (t *template) word(at span, name string) replacement {
	switch old := t.text[at.start:at.end]; old {
	case strings.ToUpper(old):
		name = strings.ToUpper(name)
	case strings.ToLower(old):
		name = strings.ToLower(name)
	}
	return replacement{at, name}
}

func (t *template) dateParts(date time.Time) (parts []replacement) {
	if t.period == 'd' && t.dateNumbers == 1 {
		return []replacement{{span{0, t.numbers[0].end}, fmt.Sprint(math.Floor(secondsOf(date) / day))}}
	}
	if t.layout == noLayout {
		return nil
	}
	y, m := date.Year(), int(date.Month())
	switch t.period {
	case 'q':
		m = (m + 2) / 3
	case 'w':
		y, m = date.ISOWeek()
	}
	if t.widths[t.year] <= 2 {
		y %= 100
	}
	parts = append(parts, t.number(t.year, y, t.widths[t.year]))

	// Whoever writes a day as 1 writes a month so too.
	width := 2
	for _, i := range []int{t.layout.month, t.day} {
		if i != absent {
			width = min(width, t.widths[i])
		}
	}
	if t.day != absent {
		parts = append(parts, t.number(t.day, date.Day(), width))
	}
	switch name := date.Month().String(); {
	case t.layout.month != absent:
		parts = append(parts, t.number(t.layout.month, m, width))
	case t.fullNames:
		parts = append(parts, t.word(t.monthAt, name))
	default:
		parts = append(parts, t.word(t.monthAt, name[:3]))
	}
	switch name := date.Weekday().String(); {
	case t.weekdayAt.width() > len("Thurs"):
		parts = append(parts, t.word(t.weekdayAt, name))
	case t.weekdayAt.width() > 0:
		parts = append(parts, t.word(t.weekdayAt, name[:3]))
	}
	return parts
}

func (t *template) clockParts(date time.Time) (parts []replacement) {
	values := []int{date.Hour(), date.Minute(), date.Second()}
	if t.meridiem != 0 {
		values[0] = (values[0]+11)%12 + 1
		if !t.paddedHour {
			t.widths[t.dateNumbers] = 1
		}
		parts = append(parts, t.word(t.meridiemAt, date.Format("PM")))
	}
	for k, value := range values[:min(t.clockNumbers, len(values))] {
		parts = append(parts, t.number(t.dateNumbers+k, value, t.widths[t.dateNumbers+k]))
	}
	if t.decimals == 0 || t.clockNumbers < len(values) {
		return parts
	}
	// Writers often leave out a fraction that is 0, so the template may have none.
	seconds, mark := &parts[len(parts)-1], byte('.')
	if t.clockNumbers > len(values) {
		fraction := t.numbers[t.dateNumbers+len(values)]
		seconds.end, mark = fraction.end, fraction.before
	}
	seconds.text += string(mark) + fmt.Sprintf("%09d", date.Nanosecond())[:min(t.decimals, 9)]
	return parts
}
