package roles

import (
	"slices"
	"time"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording/internal/clock"
)

// hasKey reports whether a column's cells repeat, and other columns tell those rows apart. A month does so for a year,
// and is no key.
func (t *Table) hasKey(column int) bool {
	if !t.repeats(column) {
		return false
	}
	key := t.recurringKey([]int{column}, pick.Others([]int{column}, t.width()))
	return key != nil && !slices.ContainsFunc(key, func(other int) bool { return t.isNamedAs(periodName, other) })
}

// holdsCompactDates reports whether a column of any name has dates such as 20240131, in at least two months.
func (t *Table) holdsCompactDates(column int) bool {
	months := map[int]bool{}
	for _, row := range t.Rows {
		date, err := time.Parse("20060102", row[column])
		if err != nil || date.Year() < 1900 || date.Year() > 2100 {
			return false
		}
		months[int(date.Month())] = true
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
