package roles

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
)

const monthName = `\b(jan(uary?)?|feb(ruary?)?|mar(ch)?|apr(il)?|may|jun[ei]?|jul[yi]?|aug(ust)?|sep(t(ember)?)?|oct(ober)?|nov(ember)?|dec(ember)?)`

// These match a name as nameAndUnit spells it.
var (
	// timeName is seldom anything but the time.
	timeName = regexp.MustCompile(`^(times?|time ?stamps?|date|date ?time|zeit|datum)( utc| stamp)?$`)
	// timeHint may be the time, or a measurement.
	timeHint = regexp.MustCompile(`^(t|ts|ds|seconds?|secs?|ms|millis|micros|x axis|x value)$|\b(time|timestamps?|unixtime|date|epoch|unix|utc|elapsed|clock|mjd)\b`)
	// periodName numbers the periods of a series if no two rows share one. Beside a month, a year is only a part of the date.
	periodName = regexp.MustCompile(`^(year|yr|jahr|quarter|month|week|day|period|yyyymm(dd)?)$`)
	// counterHint may number the rows.
	counterHint = regexp.MustCompile(`^(|x|n|no|id|row|step|frame|record|unnamed 0|(sample|pack(et|age)) ?(id|no|nr|num(ber)?|count)?s?)$` +
		`|\b(index|idx|counter|seq(uence)?)\b`)
)

var (
	// secondsIn has the units of time.
	secondsIn = map[string]float64{
		"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1, "ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "milliseconds": 1e-3,
		"us": 1e-6, "µs": 1e-6, "μs": 1e-6, "micros": 1e-6, "microseconds": 1e-6, "ns": 1e-9, "nanoseconds": 1e-9, "min": 60, "h": 3600,
	}
	bracketed = regexp.MustCompile(`^(.*?) ?[(\[](.*)[)\]]$`)
	camelCase = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// identifier matches a hardware address or a version, which dateLike would too.
	identifier = regexp.MustCompile(`^(\w\w:){5}\w\w$|^\d+\.\d+\.\d$`)
	// dateLike matches the dates and times that package clock cannot read, such as those without a year.
	dateLike = regexp.MustCompile(`(?i)^\d{1,4}[-/.]\d{1,2}[-/. T]|^\d{4}-(\d\d|Q\d)$|(^|[ T])\d\d?:\d\d\b|^\d{8}T|` + monthName + `\.?[ -]\d`)
)

// nameAndUnit returns a heading as lower-case words, and the unit in its brackets or at its end.
func nameAndUnit(heading string) (name, unit string) {
	if parts := bracketed.FindStringSubmatch(heading); parts != nil {
		heading, unit = parts[1], parts[2]
	}
	heading = strings.ToLower(camelCase.ReplaceAllString(heading, "$1 $2"))
	words := strings.FieldsFunc(heading, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if last := len(words) - 1; last > 0 && unit == "" && secondsIn[words[last]] != 0 {
		words, unit = words[:last], words[last]
	}
	return strings.Join(words, " "), unit
}

func (t *Table) nameAndUnit(column int) (name, unit string) {
	name, unit = nameAndUnit(t.Name(column))
	if unit == "" && t.Units != nil {
		unit = strings.Trim(t.Units[column], "[]()")
	}
	return name, unit
}

// IsTimeName reports whether a heading is seldom anything but the time's.
func IsTimeName(heading string) bool {
	name, _ := nameAndUnit(heading)
	return timeName.MatchString(name) || name == "t" || name == "ts" || name == "ds"
}

// IsDate reports whether a cell looks like a date or a time of day.
func IsDate(text string) bool {
	if t, ok := clock.Parse(text); ok {
		return t.Kind != clock.Number
	}
	return dateLike.MatchString(text) && !isAddress(text) && !identifier.MatchString(text)
}

// convincingRows is how many rows can show a role that the name barely suggests.
const convincingRows = 20

// verdict is what a column is, as far as time goes.
type verdict int

const (
	other verdict = iota
	isClock
	isCounter
	// isRising has a hint in its name and rises, as a running total does too.
	isRising
	// isUnsorted has the time's name, and values that go up and down.
	isUnsorted
	// isEither may be the time or a signal.
	isEither
)

func (t *Table) assignTime(r *Roles, options format.Options) (err error) {
	if options.Table.Time != "" {
		r.Time, err = t.find("time-column", options.Table.Time)
		for _, column := range t.clockAmong(r.Time) {
			r.Clock = append(r.Clock, slices.Index(r.Time, column))
		}
		return err
	}
	if t.width() == 1 {
		return nil
	}
	found := map[verdict][]int{}
	labels, stacked := strings.Split(options.Labels, ","), r.Series != nil || t.hasLabelColumn()
	for column := range t.width() {
		// A label may look like a date, and its column may be called t.
		if slices.Contains(r.Series, column) || options.Labels != "" && slices.Contains(labels, t.Name(column)) {
			continue
		}
		if err := t.checkUnsplit(column); err != nil {
			return err
		}
		if v := t.judge(column, stacked); v != other {
			found[v] = append(found[v], column)
		}
	}

	clocks := found[isClock]
	if doubtful := slices.Concat(found[isUnsorted], found[isRising]); clocks == nil && doubtful != nil {
		clocks = doubtful[:1]
	}
	if options.Labels == "" {
		clocks = t.withParts(clocks)
	}
	if clocks == nil && options.Labels == "" && options.Table.Series != "none" {
		clocks = t.findOrdinal(r.Series)
	}
	if clocks == nil && found[isEither] != nil {
		name := t.Option(found[isEither][0])
		return message.Errorf("column %q may be the time or a signal; give --time-column %[1]q or --time-column none", name)
	}
	r.carry(slices.Concat(clocks, found[isCounter]), t.clockAmong(clocks))
	return nil
}

// clockAmong returns the first of some clocks that read as one time, such as a date and a time of day. Failing that
// it returns the first alone, unless that only gives the day of the second.
func (t *Table) clockAmong(clocks []int) []int {
	for n := min(len(clocks), len(partNames)); n > 1; n-- {
		if t.areOneDate(clocks[:n]) {
			return clocks[:n]
		}
	}
	if len(clocks) > 1 && t.repeats(clocks[0]) && !t.repeats(clocks[1]) && t.distinct(clocks[0]) > 1 && t.keyOf(clocks[0]) == nil {
		return clocks[1:2]
	}
	return clocks[:min(len(clocks), 1)]
}

// judge weighs a column's name against its values. In a stacked table, each series may repeat the times.
func (t *Table) judge(column int, stacked bool) verdict {
	name, unit := t.nameAndUnit(column)
	first, headed := column == 0, t.Names != nil
	if !t.Numeric[column] {
		switch {
		case timeName.MatchString(name), !seriesName.MatchString(name) && t.most(column, IsDate):
			return isClock
		case first && headed && name == "" && !t.repeats(column):
			return isCounter // the names of the rows
		}
		return other
	}

	if (periodName.MatchString(name) || t.holdsCompactDates(column)) && isPeriods(trendOf(t.numbers(column)), stacked || t.keyOf(column) != nil) {
		return isRising
	}
	inTime := secondsIn[strings.ToLower(unit)] != 0
	hinted := timeName.MatchString(name) || timeHint.MatchString(name) || first && inTime
	counting := headed && counterHint.MatchString(name) && (first || name != "" && name != "x") && (name != "x" || t.Units != nil)
	if !hinted && !counting && t.holdsEpochTimes(column) {
		return isRising
	}
	if !hinted && !counting || cell.IsUnit(unit) && !inTime && !timeName.MatchString(name) {
		return other
	}
	trend := trendOf(t.numbers(column))
	stacked = stacked || hinted && trend.even && trend.distinct > 2 && t.keyOf(column) != nil
	switch {
	case counting && !hinted:
		return judgeCounter(trend, name, first, stacked)
	case timeName.MatchString(name) && (trend.oneWay() || trend.restarts()), IsTimeName(name) && trend.sinceEpoch && name != "t":
		return isClock
	case timeName.MatchString(name):
		return isUnsorted
	}
	// T is a temperature more often than a time, and that too can rise for a while.
	strict := !first && len(name) <= 2 || strings.HasPrefix(t.Name(column), "T") && name == "t" && !inTime
	return judgeHint(trend, first, strict, stacked)
}

func judgeCounter(trend trend, name string, first, stacked bool) verdict {
	vague := slices.Contains([]string{"x", "n", "no", "id", "record"}, name)
	switch {
	case first && name == "" && !trend.whole && trend.falls == 0 && trend.distinct > 2:
		return isRising // an index of seconds
	case trend.counts() && trend.steps >= convincingRows, first && !vague && trend.rises == trend.steps:
		return isCounter
	case first && name == "" && (trend.whole && trend.distinct > trend.steps || trend.oneWay() || trend.restarts()):
		return isCounter // the index of a frame that was filtered, sorted or joined
	case !first || vague:
		return other
	case stacked && (trend.falls == 0 || trend.restarts()):
		return isCounter
	case trend.falls == 0 && trend.distinct > 2:
		return isEither
	}
	return other
}

func judgeHint(trend trend, first, strict, stacked bool) verdict {
	moves := 2*(trend.rises+trend.falls) >= trend.steps
	switch {
	case strict && first && trend.even && trend.distinct > 1 && !trend.fromZero && !trend.sinceEpoch && !stacked:
		return isEither
	case trend.even && (trend.distinct > trend.steps || stacked && (trend.oneWay() || trend.restarts())):
		return isClock
	case !trend.oneWay() && !trend.restarts(), trend.distinct == 1 && !stacked:
		return other
	case trend.sinceEpoch:
		return isClock
	case !strict && (moves || stacked):
		return isRising
	case first:
		return isEither
	}
	return other
}

// checkUnsplit refuses a column whose cells hold a time and then a number, since that sample would be lost.
func (t *Table) checkUnsplit(column int) error {
	unsplit := func(text string) bool {
		at := strings.LastIndexAny(text, " >")
		if _, isTime := clock.Parse(text); isTime || at < 0 || !cell.IsNumber(text[at+1:]) {
			return false
		}
		before, ok := clock.Parse(strings.TrimRight(text[:at], " ->:=|"))
		return ok && before.Kind != clock.Number && strings.Contains(text[:at], ":")
	}
	if t.Numeric[column] || !t.most(column, unsplit) {
		return nil
	}
	return message.Errorf("%s holds a time and a number in one cell; put the table's delimiter between them, or give another --delimiter",
		phrase.Quote(t.cells(column)[0]))
}

// numbers returns those of a column's cells that are numbers.
func (t *Table) numbers(column int) []float64 {
	var values []float64
	for _, text := range t.cells(column) {
		if v, ok := cell.ParsePlain(text); ok {
			values = append(values, v)
		}
	}
	return values
}
