// Package place gives the rows of a table their steps in time, with a line of package clock for each series.
package place

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// Placing says what a job needs of the places of its rows.
type Placing struct {
	// Cycle is 0, or a number of rows whose phase matters, such as a season. It is kept where a long pause is cut short,
	// and where the times go back.
	Cycle int
	// Brief makes any pause a gap of a few rows, and not of up to some thousands.
	Brief bool
	// Seasonal keeps the phase of the calendar's seasons too, and leaves out each row whose time has come before.
	// A writer gives such a row the result of the row before it if they have one time, and else NaN.
	Seasonal bool
	// Paired gives the series of a long table the same rows for the same times. Without it, each starts at row 0.
	Paired bool

	// Earlier is nil, or returns the mark that the run before this one left for a channel or series.
	Earlier func(name string) string
	// History is nil, or serves a wide table that comes a few rows at a time, each with a reader of its own.
	History *History
	// Rows whose times that run has had are left out if they are a few. Ahead leaves out any number, for a writer that
	// writes only the rows ahead, and Replay leaves out none.
	Ahead, Replay bool
}

// HeadTimes are the first times of a series, which show its grid. They are two weekends of hours, and fewer
// than the lines that a table on a pipe is waited for anyway.
const HeadTimes = 400

// Lines has a line for each series of a long table, or one for all channels. Writers ask for them while the reader goes on.
type Lines struct {
	Placing
	rules clock.Rules
	zone  *time.Location

	mutex  sync.Mutex
	all    []line
	shared bool
	// seams is nil unless the table is wide, and may hold several series.
	seams *seams
	// heads has the first times of each series of a live table, until they show its grid.
	heads [][]clock.Time
}

// New returns lines that have placed no row.
func New(p Placing, source *format.Source, options format.TableOptions) *Lines {
	rules := clock.Rules{
		Cycle: int64(p.Cycle), Brief: p.Brief, Seasonal: p.Seasonal, OneSeries: options.Series == "none", Overlap: clock.SkipShort,
		Rate: source.Info.Rate, Reading: map[string]clock.Reading{"dmy": clock.DayFirst, "mdy": clock.MonthFirst}[options.DateOrder],
	}
	switch {
	case p.Replay || !p.Seasonal:
		rules.Overlap = clock.SkipNone
	case p.Ahead:
		rules.Overlap = clock.SkipAll
	case source.Info.Live:
		rules.Overlap = clock.SkipNear
	}
	return &Lines{Placing: p, rules: rules, zone: source.Zone}
}

// mark returns where the earlier run left the first of some channels that it had.
func (p Placing) mark(names ...string) (mark string) {
	for i := 0; p.Earlier != nil && mark == "" && i < len(names); i++ {
		mark = p.Earlier(names[i])
	}
	return mark
}

func (ls *Lines) newLine(head []clock.Time, mark string) (line, error) {
	earlier, err := clock.FromMark(mark)
	return line{Line: clock.NewLine(head, ls.zone, earlier, ls.rules)}, err
}

// line counts the steps that it has given.
type line struct {
	clock.Line
	steps int64
}

// place returns the step of the next row, or format.Skipped.
func (l *line) place(t clock.Time) (step int64, err error) {
	advance, err := l.Place(t)
	if advance == 0 {
		return format.Skipped, err
	}
	l.steps += advance
	return l.steps - 1, nil
}

// At returns the line of a block column, or of a live table's series, as it stood after so many steps.
func (ls *Lines) At(column int, steps int64) clock.Line {
	ls.mutex.Lock()
	defer ls.mutex.Unlock()
	if ls.shared {
		column = 0
	}
	if column >= len(ls.all) {
		return ls.unplaced()
	}
	l := ls.all[column]
	l.Since -= max(l.steps-steps, 0)
	return l.Line
}

func (ls *Lines) unplaced() clock.Line { return clock.Unplaced(ls.zone, ls.rules.Reading) }

// Warnings tells of the rows that were out of the ordinary, and whether any were left out.
func (ls *Lines) Warnings(spelling message.Spelling) (warnings []string, skips bool) {
	ls.mutex.Lock()
	defer ls.mutex.Unlock()
	var sum clock.Tally
	for _, l := range ls.all {
		sum = clock.Tally{Absent: sum.Absent + l.Absent, Skipped: sum.Skipped + l.Skipped, Blind: sum.Blind || l.Blind}
	}
	const advice = "; --ignore-times takes rows as they come"
	if sum.Absent > 0 {
		warnings = append(warnings, spelling.Sprintf("the times skip %s, taken as gaps"+advice, phrase.Count(sum.Absent, "step")))
	}
	if sum.Skipped > 0 {
		warnings = append(warnings, spelling.Sprintf("the times repeat or go back in %s, from which nothing is learned"+advice, phrase.Count(sum.Skipped, "row")))
	}
	if sum.Blind {
		warnings = append(warnings, "the times are not evenly spaced, so rows are taken as they come, and any that were lost shift the season or the hum")
	}
	return warnings, sum.Skipped > 0
}

var errDateOrder = message.Errorf("%w, and the two give different times; give --date-order dmy or --date-order mdy", clock.ErrTwoReadings)

// orderFault explains a fault of a line at a row, which is counted from 0 within its series if it has one.
func orderFault(err error, row int64, series string) error {
	if errors.Is(err, clock.ErrTwoReadings) {
		return errDateOrder
	}
	where := fmt.Sprint("row ", row)
	if series != "" {
		where += " of " + phrase.Quote(series)
	}
	const advice = "if there are several series, name their key with --series-column; to take rows as they come, give --ignore-times"
	if errors.Is(err, clock.ErrRestart) {
		return message.Errorf("%w at %s; if the rows are out of order, sort them oldest first; "+advice, err, where)
	}
	return message.Errorf("%w, as at %s; "+advice, err, where)
}
