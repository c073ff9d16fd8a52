package roles

import (
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/message"
)

// isPanel reports whether an index has levels that may name series. It is false for a time and a counter, which each
// tell all rows apart, and for a year and a month.
func (t *Table) isPanel(clock []int) bool {
	levels := pick.All(t.Levels)
	repeats := func(level int) bool { return t.distinct(level) < len(t.Rows) }
	return t.Levels > 1 && slices.ContainsFunc(levels, repeats) && !slices.Equal(levels, slices.Sorted(slices.Values(clock)))
}

// panelTimes returns the levels that hold dates or durations, or else such columns, or else the levels of numbers.
func (t *Table) panelTimes() []int {
	isTime := func(column int) bool {
		return t.Units != nil && t.Units[column] != "" || !t.Numeric[column] && IsDate(t.Rows[0][column])
	}
	for _, columns := range []int{t.Levels, t.width()} {
		if times := those(pick.All(columns), isTime); times != nil {
			return times
		}
	}
	return those(pick.All(t.Levels), func(level int) bool { return t.Numeric[level] })
}

// findSeries has the levels of a panel's index name series, but for its time. Any other table is left to guessSeries.
func (t *Table) findSeries(r *Roles, isTimeGiven bool) error {
	if !t.isPanel(r.ClockColumns()) {
		return t.guessSeries(r)
	}
	if times := t.panelTimes(); len(times) == 1 {
		if r.Series = slices.DeleteFunc(pick.All(t.Levels), func(level int) bool { return level == times[0] }); !isTimeGiven {
			r.carry(times, times)
		}
		return nil
	}
	if err := t.guessSeries(r); err != nil || r.Series != nil {
		return err
	}
	return message.Errorf("the levels %q of its index may name series, or together count the rows of one; "+
		"give --series-column the levels that name series, or none", t.Option(pick.All(t.Levels)...))
}
