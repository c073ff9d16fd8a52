package recording

import (
	"errors"
	"fmt"
	"sync"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// Placing says how [Reader.PlaceByTime] is to go about it.
type Placing struct {
	// Cycle is 0, or a number of rows whose phase matters, such as a season. It is kept where a long pause is cut short,
	// and where the times go back.
	Cycle int
	// Brief makes any pause a gap of a few rows, and not of up to some thousands.
	Brief bool
	// Seasonal keeps the phase of the calendar's seasons too, and leaves out each row whose time has come before.
	// A Writer gives such a row the result of the row before it if they have one time, and else NaN.
	Seasonal bool
	// Paired gives the series of a long table the same rows for the same times. Without it, each starts at row 0.
	Paired bool

	// Earlier is nil, or returns what [Writer.Marks] gave for a channel or series in the run before this one.
	Earlier func(name string) string
	// History is nil, or serves a wide table that comes a few rows at a time, each with a Reader of its own.
	History *History
	// Rows whose times that run has had are left out if they are a few. Ahead leaves out any number, for a Writer that
	// writes only the rows ahead, and Replay leaves out none.
	Ahead, Replay bool
}

func (r *Reader) rules(p Placing) clock.Rules {
	rules := clock.Rules{Cycle: int64(p.Cycle), Brief: p.Brief, Seasonal: p.Seasonal, OneSeries: r.options.Table.Series == "none", Reading: r.reading(), Overlap: clock.SkipShort}
	switch {
	case p.Replay || !p.Seasonal:
		rules.Overlap = clock.SkipNone
	case p.Ahead:
		rules.Overlap = clock.SkipAll
	case r.selected.Live:
		rules.Overlap = clock.SkipNear
	}
	return rules
}

// reading is the order of day and month that the options give.
func (r *Reader) reading() clock.Reading {
	switch r.options.Table.DateOrder {
	case "dmy":
		return clock.DayFirst
	case "mdy":
		return clock.MonthFirst
	}
	return clock.Either
}

var errDateOrder = message.Errorf("%w, and the two give different times; give --date-order dmy or --date-order mdy", clock.ErrTwoReadings)

// headTimes are the first times of a series, which show its grid. They are two weekends of hours, and fewer
// than the lines that a table on a pipe is waited for anyway.
const headTimes = 400

// PlaceByTime makes each row of the blocks one step of the table's times, if they are evenly spaced. A step that
// has no row is NaN, and a Writer leaves it out again. The channels get their Seasons. Times that start again are an
// error, here or from Read. It does nothing to a source that has no times, and must come before Centre and Read.
func (r *Reader) PlaceByTime(p Placing) (err error) {
	series, isLong := r.placeable()
	r.history = p.History
	switch {
	case r.options.Table.IgnoreTimes:
	case len(r.selected.Channels[0].Breaks) > 0:
		// Its pauses are declared, and are no lost rows.
	case isLong:
		err = r.placeSeries(series, p)
	case r.hasClock():
		err = r.placeRows(p)
	}
	if err != nil {
		return readFailure(r.in.Path, err)
	}
	return nil
}

// hasClock reports whether each row of a block has one time.
func (r *Reader) hasClock() bool {
	s := r.source
	return s.TimeAt != nil || s.TimeWidth > 0 && (s.Info.Live || s.Clock != nil && !s.Info.Long)
}

// tellTimes reads the times of some rows that have just been decoded.
func (r *Reader) tellTimes(b *format.Block) {
	if !r.hasClock() {
		return
	}
	b.Told = format.Resized(b.Told, b.Rows)
	for row := range b.Rows {
		switch s := r.source; {
		case s.TimeAt != nil:
			b.Told[row] = s.TimeAt(b.Start + int64(row))
		case s.Info.Live:
			b.Told[row], _ = clock.Parse(b.Times[row])
		default:
			b.Told[row], _ = clock.Parse(clock.Join(b.Times[row*b.TimeWidth:], s.Clock))
		}
	}
}

// mark returns where the earlier run left the first of some channels that it had.
func (p Placing) mark(names ...string) (mark string) {
	for i := 0; p.Earlier != nil && mark == "" && i < len(names); i++ {
		mark = p.Earlier(names[i])
	}
	return mark
}

// newLine starts the line of some channels.
func (r *Reader) newLine(head []clock.Time, p Placing, names ...string) (timeline, error) {
	earlier, err := clock.FromMark(p.mark(names...))
	return timeline{Line: clock.NewLine(head, r.source.Zone, earlier, r.rules(p))}, err
}

// timeline is a line with the steps that it has given.
type timeline struct {
	clock.Line
	steps int64
}

// place returns the step of the next row, or format.Skipped.
func (l *timeline) place(t clock.Time) (step int64, err error) {
	advance, err := l.Place(t)
	if advance == 0 {
		return format.Skipped, err
	}
	l.steps += advance
	return l.steps - 1, nil
}

// timelines has a line for each series of a long table, or one for all channels. Writers ask for them while the reader goes on.
type timelines struct {
	sync.Mutex
	all    []timeline
	shared bool
}

func (ls *timelines) tally() (sum clock.Tally) {
	ls.Lock()
	defer ls.Unlock()
	for i := range ls.all {
		sum.Absent += ls.all[i].Absent
		sum.Skipped += ls.all[i].Skipped
		sum.Blind = sum.Blind || ls.all[i].Blind
	}
	return sum
}

func describeTally(t clock.Tally, spelling message.Spelling) (warnings []string) {
	if t.Absent > 0 {
		warnings = append(warnings, spelling.Sprintf("the times skip %s, taken as gaps; --ignore-times takes rows as they come", phrase.Count(t.Absent, "step")))
	}
	if t.Skipped > 0 {
		warnings = append(warnings, spelling.Sprintf("the times repeat or go back in %s, from which nothing is learned; --ignore-times takes rows as they come",
			phrase.Count(t.Skipped, "row")))
	}
	if t.Blind {
		warnings = append(warnings, "the times are not evenly spaced, so rows are taken as they come, and any that were lost shift the season or the hum")
	}
	return warnings
}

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

// lineOf returns the line of a block column, or of a live table's series, as it stands after the steps written so far.
func (w *Writer) lineOf(column int) (_ clock.Line, placed bool) {
	lines, written := &w.source.lines, w.steps
	lines.Lock()
	defer lines.Unlock()
	if w.source.selected.Live {
		written = w.answers.stepsOf(column)
	}
	if lines.shared {
		column = 0
	}
	if column >= len(lines.all) {
		return clock.Line{}, false
	}
	line := lines.all[column]
	line.Since -= max(line.steps-written, 0)
	return line.Line, true
}

// Marks returns where the rows written so far leave each channel or series in time, by name, for [Placing.Earlier].
// It has only those whose rows are placed.
func (w *Writer) Marks() map[string]string {
	names, marks := format.Names(w.source.selected.Channels), map[string]string{}
	if w.source.selected.Live {
		names = nil
		for _, series := range w.series {
			names = append(names, series.Name)
		}
	}
	for column, name := range names {
		if line, _ := w.lineOf(column); line.Mark() != "" {
			marks[name] = line.Mark()
		}
	}
	return marks
}
