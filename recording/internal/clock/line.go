package clock

import (
	"math"
	"slices"
	"time"
)

// Rules say what a job needs of the places of its rows.
type Rules struct {
	// Cycle is 0, or a number of steps whose phase must be kept where time is cut short or goes back.
	Cycle int64
	// Brief cuts each hole short sooner, for a job that gains nothing from the length of a pause.
	Brief bool
	// Seasonal keeps the phase of the calendar's seasons too. It also makes a row whose time has been stepped no new step.
	Seasonal bool
	// OneSeries says that rows with the same time are known to be of one series.
	OneSeries bool
	// Overlap says what becomes of the first rows, if an earlier run has stepped their times.
	Overlap Overlap
	// Rate is 0, or the rows a second.
	Rate float64
	// Reading is Either, or how the user says that dates such as 01/02/2024 are read.
	Reading Reading
}

// Overlap is a choice of Rules. Rows that are not skipped are stepped again, at their phase of the cycle.
type Overlap uint8

// The choices.
const (
	SkipNone Overlap = iota
	// SkipShort skips an overlap that ends among the times given to NewLine.
	SkipShort
	// SkipNear skips one of up to MostRepeats steps, where later times are not known.
	SkipNear
	SkipAll
)

// A Line gives the rows of one series their places in time. Its exported fields are what a later run needs.
type Line struct {
	Grid
	// First is the first time of the first run.
	First Time
	// Last is the time of the last row that was stepped, and Since counts the steps after it. That is negative where a run stopped
	// short of Last.
	Last  Time
	Since int64

	// Late is set if the row just placed was no later than an earlier row of this run.
	Late bool

	Tally
	rules Rules
	cycle int64
	// These are the first, the previous and the latest time of this run.
	opening, previous, latest Time
	// overlapping is set until the rows have passed those of the earlier run.
	overlapping bool
	// shuffled is set if the first times often go back, and crowded if they often repeat though no clock is so coarse.
	shuffled, crowded bool
	// tied is set if the first dates fit both readings, and torn if their steps then differ.
	tied, torn bool
	// arrears rises with each row that is no later than the latest, and falls with each other.
	arrears int
}

// Tally counts the rows that were out of the ordinary.
type Tally struct {
	// Absent counts the steps that had no row, and Skipped the rows that had no step.
	Absent, Skipped int64
	// Blind is set if a cycle was to be kept, and the times are too uneven to show whether rows were lost.
	Blind bool
}

const (
	// longestHole bounds the work for one pause. A longer one is cut short by whole cycles. briefHole is that of Rules.Brief.
	longestHole, briefHole = 1 << 13, 8
	// longestCycle is over a day of seconds.
	longestCycle = 1 << 17

	// A row that is sent again adds arrearsGain, and any other takes 1 off. So the arrears overflow after
	// MostRepeats such rows on end, or if over a quarter of all rows are.
	arrearsGain = 3
)

// MostRepeats is the most rows on end that may be sent again. It is over a week of hours.
const MostRepeats = 200

// NewLine returns the line of a series whose first times are given. earlier is nil, or the line of the run before.
func NewLine(head []Time, zone *time.Location, earlier *Line, rules Rules) Line {
	g, c := fit(head, zone, rules.Reading)
	g.Even = g.Even && !g.isLastDigit(head, c, rules.Rate)
	l := Line{Grid: g, First: None, Last: None, rules: rules, opening: None, previous: None, latest: None}
	if earlier != nil && len(head) > 0 {
		l.resume(head, zone, earlier)
	}
	if l.Grid != g || slices.ContainsFunc(head, Time.isNone) {
		c = l.census(head)
	}
	l.weighReadings(head)
	l.shuffled = c.back > 1 && 10*c.back > c.all
	l.crowded = !rules.OneSeries && l.isDated() && l.Step >= minute && c.all > 2*leastSteps && 3*(c.all-c.forward-c.back) > c.all
	l.Blind = !l.Even && rules.Cycle > 1 && c.forward >= leastSteps
	l.findCycle()
	return l
}

// Settle gives a line the grid that its first times show, for the rows from the last of them on.
func (l *Line) Settle(head []Time) {
	l.Grid = Fit(head, l.zone, l.rules.Reading)
	l.findCycle()
}

func (l *Line) findCycle() {
	l.cycle = max(l.rules.Cycle, 1)
	for _, season := range l.Seasons() {
		if both := lcm(l.cycle, int64(season)); l.rules.Seasonal && season == math.Trunc(season) && both <= longestCycle {
			l.cycle = both
		}
	}
}

// Unplaced returns a line that has placed no rows, for Continue.
func Unplaced(zone *time.Location, reading Reading) Line {
	return Line{Grid: Grid{zone: zone}, rules: Rules{Reading: reading}}
}

// resume goes on from an earlier run, unless the times are of another pace, or count from the start of each recording.
func (l *Line) resume(head []Time, zone *time.Location, earlier *Line) {
	g := earlier.Refit(head, zone, l.rules.Reading)
	kept := earlier.Grid
	kept.zone = zone
	if !g.Even || g != kept {
		return
	}
	if l.Grid = g; g.Kind == Date && g.Reading == Either {
		l.Reading = l.rules.Reading
	}
	sinceFirst := g.elapsed(&earlier.First, &head[0])
	if !g.isDated() && (g.Kind == TimeOfDay && g.elapsed(&earlier.Last, &head[0]) < 0 || g.Kind == Number && sinceFirst <= 0) {
		return
	}
	l.First, l.Last, l.Since = earlier.First, earlier.Last, earlier.Since
	switch left := l.stepsTo(head[len(head)-1]); l.rules.Overlap {
	case SkipNone:
	case SkipShort:
		l.overlapping = sinceFirst >= 0 && left > 0
	case SkipNear:
		l.overlapping = sinceFirst >= 0 && left > -MostRepeats
	case SkipAll:
		l.overlapping = sinceFirst >= 0
	}
}

// Place takes the next row, and returns how many steps it is after the one before: 1 as a rule, more after absent
// rows, and 0 if it is not to be stepped.
func (l *Line) Place(t Time) (steps int64, err error) {
	if l.Late = false; l.PlaceRun([]Time{t}) == 1 {
		return 1, nil
	}
	if l.torn {
		return 0, ErrTwoReadings
	}
	if l.Reading == Either && t.Readings[0] != t.Readings[1] && !l.Last.isNone() && !allReadAlike([]Time{l.Last, t}) {
		l.chooseReading(t)
	}
	if math.IsNaN(l.value(&t)) {
		l.Since++
		return 1, nil
	}
	if l.Night > 0 && (l.isNight(l.local(t)) || !l.Last.isNone() && l.isNight(l.local(l.Last))) {
		// The hours have changed, as those of daylight do. Only nights that are gaps keep each day as long as the last.
		l.Opens, l.Night = 0, 0
		l.findCycle()
	}
	opens := l.opening.isNone()
	if err := l.checkOrder(t); err != nil {
		return 0, err
	}
	if l.First.isNone() {
		l.First = t
	}
	steps = 1
	if l.Even && !l.Last.isNone() {
		steps = l.stepsTo(t)
	}
	l.Absent += max(steps-1, 0)
	longest := int64(longestHole)
	if l.rules.Brief {
		longest = briefHole
	}
	switch {
	case steps <= 0 && l.rules.Seasonal && (l.overlapping || !opens):
		l.Skipped++
		return 0, nil
	case steps <= 0:
		steps = l.cycle + steps%l.cycle
	case steps > longest+l.cycle:
		steps = longest + (steps-longest)%l.cycle
	}
	l.Last, l.Since, l.overlapping = t, 0, false
	return steps, nil
}

// PlaceRun takes the next rows for as long as each is plainly the next step, and counts them. That spares nearly every
// row the rest of Place.
func (l *Line) PlaceRun(times []Time) (rows int) {
	if l.Since != 0 || l.Last.Readings != l.latest.Readings {
		return 0
	}
	for latest, longest := l.value(&l.latest), (2-slack)*l.Step; rows < len(times); rows++ {
		t := &times[rows]
		v := l.value(t)
		if d := v - latest; !(d > 0 && d < longest) || t.Readings[0] != t.Readings[1] {
			break
		}
		latest = v
	}
	if rows > 0 {
		t := times[rows-1]
		l.Last, l.previous, l.latest, l.arrears, l.overlapping, l.Late = t, t, t, max(l.arrears-rows, 0), false, false
	}
	return rows
}

// stepsTo counts the steps from the last that was taken to a time. A later time is a new step however soon it comes.
func (l *Line) stepsTo(t Time) int64 {
	const most = 1 << 52
	exact := l.elapsed(&l.Last, &t) / l.Step
	steps := int64(math.Round(min(max(exact, -most), most)))
	if exact > 0 && exact < 2-slack {
		steps = 1
	}
	if exact > 0 && !l.overlapping {
		return max(steps-l.Since, 1)
	}
	return steps - l.Since
}

// chooseReading settles 01/02/2024 at the first date of another day, for the reading that makes it follow soonest.
func (l *Line) chooseReading(t Time) {
	dayFirst, monthFirst := t.Readings[0]-l.Last.Readings[0], t.Readings[1]-l.Last.Readings[1]
	if l.Reading = DayFirst; math.IsNaN(dayFirst) || math.Abs(monthFirst) < math.Abs(dayFirst) {
		l.Reading = MonthFirst
	}
}

func lcm(a, b int64) int64 {
	x, y := a, b
	for y != 0 {
		x, y = y, x%y
	}
	return a / x * b
}
