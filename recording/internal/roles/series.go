package roles

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
)

// These match a name as nameAndUnit spells it.
var (
	seriesName = regexp.MustCompile(`^(series|channel|sensor|metric|signal|variable|name|host|tag|unique|item|entity|device|instance|station)( ?(id|name))?$`)
	// idName is a series' even if its cells are numbers, as "signal" is not.
	idName = regexp.MustCompile(`^series$|^(series|channel|sensor|metric|signal|variable|host|tag|unique|item|entity|device|station)id$|\bid$`)
	// statusName describes a row, and does not say whose it is.
	statusName = regexp.MustCompile(`\b(status|state|flags?|quality|mode|events?|labels?|units?|alarms?)$`)
)

// isLabels reports whether a column could name series: it has a word on nearly every row.
func (t *Table) isLabels(column int) bool {
	if t.Numeric[column] {
		return false
	}
	named := 0
	for _, row := range t.Rows {
		if strings.ContainsFunc(row[column], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			named++
		}
	}
	return 10*named >= 9*len(t.Rows) && !t.most(column, cell.IsComplex)
}

func (t *Table) hasLabelColumn() bool {
	for column := range t.width() {
		if t.isLabels(column) && !t.most(column, IsDate) || t.isNamedAs(idName, column) {
			return true
		}
	}
	return false
}

func (t *Table) isNamedAs(pattern *regexp.Regexp, column int) bool {
	name, _ := nameAndUnit(t.Name(column))
	return pattern.MatchString(name)
}

// distinct counts the different combinations of cells in some columns.
func (t *Table) distinct(columns ...int) int {
	seen := map[string]bool{}
	for _, row := range t.Rows {
		seen[strings.Join(pick.At(row, columns), "\x00")] = true
	}
	return len(seen)
}

// repeats reports whether over a tenth of the rows have the same cells in some columns as an earlier row.
func (t *Table) repeats(columns ...int) bool { return 10*t.distinct(columns...) < 9*len(t.Rows) }

// isNamedSeries reports whether a column's name says that it names series. So does that of any id, if a few take turns.
func (t *Table) isNamedSeries(column int) bool {
	if isID := t.isNamedAs(idName, column); t.isNamedAs(seriesName, column) {
		return isID || !t.Numeric[column]
	} else if !isID {
		return false
	}
	turns := slices.Compact(t.cells(column))
	return 2*len(turns) > len(t.Rows) && 10*t.distinct(column) <= len(t.Rows)
}

// guessSeries makes the table long if some of its columns name series. In order of trust, those are:
//
//	columns that are named like a series,
//	columns that tell apart the rows of one time,
//	the only words beside a time and a number, if later rows bear that out.
func (t *Table) guessSeries(r *Roles) error {
	when, others := r.ClockColumns(), pick.Others(r.Time, t.width())
	if len(others) < 2 {
		return nil
	}
	series := those(others, t.isNamedSeries)
	if when == nil && len(others) > 2 {
		// With no time, a name may be a row's own, or that of a whole table of several signals.
		values := those(others, func(column int) bool { return t.Numeric[column] })
		if series == nil && len(values) == 1 {
			series = those(others, func(column int) bool { return !t.Numeric[column] && t.isNamedAs(idName, column) })
		}
		if series == nil || !t.repeats(series...) || t.distinct(series...) == 1 && len(values) > 1 {
			return nil
		}
	}
	if series == nil && when != nil && t.repeats(when...) {
		series = t.tellApart(when, others)
	}
	// Numbers that recur at each time may be stores and items, or a count within a coarse tick of the clock.
	if known := slices.Concat(when, series); when != nil && t.repeats(known...) {
		if key := t.recurringKey(known, pick.Others(slices.Concat(r.Time, series), t.width())); key != nil {
			return message.Errorf("the times repeat, and %q tells their rows apart; give --series-column %[1]q if it names series, or --series-column none",
				t.Option(append(series, key...)...))
		}
	}
	if series == nil && when != nil && len(others) == 2 {
		words, numbers := others[0], others[1]
		describes := t.isNamedAs(statusName, words) || t.isNamedAs(remarkName, words)
		if t.isLabels(words) && t.isWords(words) && t.Numeric[numbers] && !describes {
			series, r.Doubtful = []int{words}, true
		}
	}
	if series != nil && len(series) < len(others) {
		r.Series, r.Guessed = series, true
	}
	return nil
}

// tellApart returns the columns of labels that make each row of a time its own, or nil if none do.
func (t *Table) tellApart(when, columns []int) []int {
	separates := func(columns ...int) bool { return !t.repeats(slices.Concat(when, columns)...) }
	labels := those(columns, func(column int) bool { return t.isLabels(column) || t.isNamedAs(idName, column) })
	for _, column := range labels {
		if separates(column) {
			return []int{column}
		}
	}
	if labels != nil && separates(labels...) {
		return labels
	}
	return nil
}

// mostTried is how many of a table's first columns may be keys or parts of a date.
const mostTried = 16

// findOrdinal returns the column of any name that numbers the rows of each series, or nil. given is the series' key, if known.
func (t *Table) findOrdinal(given []int) (ordinal []int) {
	named := those(pick.Others(given, t.width()), func(column int) bool { return t.Name(column) != "" })
	// The first rows may all be of one series. They then have its key, their number and a value.
	lone := -1
	if len(named) == 2 && given != nil || len(named) == 3 && t.distinct(named[0]) == 1 {
		lone = named[len(named)-2]
	}
	most := 1
	for _, column := range named[:min(len(named), mostTried)] {
		trend := trendOf(t.numbers(column))
		numbers := trend.whole && trend.even && (trend.falls == 0 || trend.restarts() || trend.counts()) && !t.isNamedAs(idName, column)
		isLone := column == lone && trend.falls == 0 && trend.counts() && trend.steps >= convincingRows
		if numbers && trend.distinct > most && (isLone || t.isOrdinal(column, trend)) {
			ordinal, most = []int{column}, trend.distinct
		}
	}
	return ordinal
}

// isOrdinal reports whether a key tells apart the rows that share a number, and keeps one value while the numbers count.
func (t *Table) isOrdinal(column int, trend trend) bool {
	const fewStates = 4 // long runs of a number, whose rows any coarse signal would tell apart
	key, numbers := t.keyOf(column), t.numbers(column)
	for i := 1; i < len(numbers) && trend.falls > 0; i++ {
		if numbers[i] == numbers[i-1]+1 && !slices.Equal(pick.At(t.Rows[i], key), pick.At(t.Rows[i-1], key)) {
			return false
		}
	}
	return key != nil && (trend.distinct > fewStates || !t.Numeric[key[0]])
}

// keyOf returns the columns that tell apart the rows with the same cell in one, or nil. A month does so for a year, and is no key.
func (t *Table) keyOf(column int) []int {
	if !t.repeats(column) {
		return nil
	}
	key := t.recurringKey([]int{column}, pick.Others([]int{column}, t.width()))
	if slices.ContainsFunc(key, func(other int) bool { return t.isNamedAs(periodName, other) }) {
		return nil
	}
	return key
}

// recurringKey returns the columns that tell apart the rows of one time with the same few cells at every time, or nil.
func (t *Table) recurringKey(when, columns []int) (key []int) {
	perTime, mostPerTime := map[string]int{}, 0
	for _, row := range t.Rows {
		time := strings.Join(pick.At(row, when), "\x00")
		perTime[time]++
		mostPerTime = max(mostPerTime, perTime[time])
	}
	const mostKeyColumns = 4
	told := len(perTime)
	for _, column := range columns[:min(len(columns), mostTried)] {
		wider := append(slices.Clone(key), column)
		// Series may begin and end at different times.
		if apart := t.distinct(slices.Concat(when, wider)...); apart > told && t.distinct(wider...) <= 2*mostPerTime && len(wider) <= mostKeyColumns {
			key, told = wider, apart
		}
	}
	if 10*told < 9*len(t.Rows) || len(key) == len(columns) {
		return nil
	}
	return key
}
