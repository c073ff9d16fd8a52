package roles

import (
	"regexp"
	"slices"
	"time"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording/internal/clock"
)

// partNames match the columns that a date may be split into, from the year on.
var partNames = []*regexp.Regexp{
	regexp.MustCompile(`^(year|yr|jahr)$`), regexp.MustCompile(`^month$`), regexp.MustCompile(`^day$`),
	regexp.MustCompile(`^(hour|hr)$`), regexp.MustCompile(`^minute$`),
}

// withParts returns some clocks, and after them the columns that hold the rest of their date, if the whole runs in order.
func (t *Table) withParts(clocks []int) []int {
	const hours = 3
	parts, names := []int{}, partNames
	switch {
	case len(clocks) == 1 && !t.Numeric[clocks[0]] && t.repeats(clocks[0]):
		parts, names = slices.Clone(clocks), partNames[hours:]
	case len(clocks) > 0 && !t.isNamedAs(periodName, clocks[0]):
		return clocks
	}
	for _, name := range names {
		column := slices.IndexFunc(pick.All(min(t.width(), mostTried)), func(column int) bool { return t.isNamedAs(name, column) })
		if column < 0 {
			break
		}
		parts = append(parts, column)
	}
	if !t.areOneDate(parts) {
		return clocks
	}
	times := make([]float64, len(t.Rows))
	for i, row := range t.Rows {
		parsed, _ := clock.Parse(clock.Join(row, parts))
		times[i] = parsed.Readings[0]
	}
	if trendOf(times).oneWay() {
		return parts
	}
	return clocks
}

// areOneDate reports whether several columns read as one time when they are joined.
func (t *Table) areOneDate(columns []int) bool {
	if len(columns) < 2 || len(t.Rows) == 0 || t.Numeric[columns[0]] && !t.isNamedAs(partNames[0], columns[0]) {
		return false
	}
	_, ok := clock.Parse(clock.Join(t.Rows[0], columns))
	return ok
}

// holdsCompactDates reports whether a column of any name has dates such as 20240131, in at least two months.
func (t *Table) holdsCompactDates(column int) bool {
	months := map[time.Month]bool{}
	for _, row := range t.Rows {
		date, err := time.Parse("20060102", row[column])
		if err != nil || date.Year() < 1900 || date.Year() > 2100 {
			return false
		}
		months[date.Month()] = true
	}
	return len(months) > 1
}

// holdsEpochTimes reports whether a column of any name counts evenly from 1970.
func (t *Table) holdsEpochTimes(column int) bool {
	if len(t.Rows) < convincingRows {
		return false
	}
	if first, _ := cell.ParsePlain(t.Rows[0][column]); clock.EpochUnit(first) == 0 {
		return false
	}
	trend := trendOf(t.numbers(column))
	return trend.even && trend.rises == trend.steps
}

// isPeriods takes a fall for a sign of several series only if some column names them, since the days of a month start again too.
func isPeriods(trend trend, stacked bool) bool {
	return trend.whole && trend.distinct > 2 && (max(trend.rises, trend.falls) == trend.steps || stacked && (trend.falls == 0 || trend.restarts()))
}
