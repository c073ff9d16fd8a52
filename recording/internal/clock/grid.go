package clock

import (
	"math"
	"slices"
	"time"
)

// Reading says how the times of a series are to be read.
type Reading uint8

// The readings.
const (
	// Either is for times that read one way only, and for 01/02/2024 until another day has come.
	Either Reading = iota
	DayFirst
	MonthFirst
	// Compact numbers are dates with no separators, such as 20240131.
	Compact
)

// A Grid is the regular times that a series' rows lie on. A checkpoint stores it.
type Grid struct {
	Kind    Kind
	Reading Reading
	// Epoch is the seconds in a unit of numbers that count from 1970, and otherwise 0.
	Epoch float64
	// Step is the usual time from row to row, in seconds unless the times are plain numbers. It is 0 if they never rise.
	Step float64
	// Even is set if the times keep to the grid closely enough to show that a row is absent.
	Even bool
	// Months is 0, or the months in a step. Day is then the day of the month, or one of the moving days.
	Months, Day int
	// Days is 0, or has a bit for each day of the month that has a row, if there are several. Bit 0 is the last day.
	Days uint32
	Opening

	// zone is nil if the times state their own offset, or have none.
	zone *time.Location
}

const (
	// slack is how far from a whole number of steps a row may come, in steps, since times are rounded and jitter.
	slack = 0.25
	// leastSteps is the fewest steps that can be called even.
	leastSteps = 4
)

// Fit returns the grid of some times, in the reading that puts the most rows one step apart. The zone may be nil.
// Dates are read as given, unless that is Either.
func Fit(times []Time, zone *time.Location, given Reading) Grid {
	g, _ := fit(times, zone, given)
	return g
}

// fit also returns the census of the times that are not None.
func fit(times []Time, zone *time.Location, given Reading) (Grid, census) {
	if slices.ContainsFunc(times, Time.isNone) {
		times = slices.DeleteFunc(slices.Clone(times), Time.isNone)
	}
	if len(times) == 0 {
		return Grid{zone: zone}, census{}
	}
	readings := []Reading{Either}
	switch {
	case times[0].Kind == Number:
		readings = []Reading{Compact, Either}
	case given != Either:
		readings = []Reading{given}
	case !allReadAlike(times):
		readings = []Reading{DayFirst, MonthFirst}
	}
	best, most := Grid{zone: zone}, census{single: -1}
	for _, reading := range readings {
		g := Grid{Kind: times[0].Kind, Reading: reading, zone: zone}
		if g.Kind == Number && reading != Compact {
			g.Epoch = EpochUnit(times[0].Readings[0])
		}
		if !g.readsAll(times) {
			continue
		}
		g.findStep(times)
		c := g.census(times)
		// The last bit of a date is a quarter of a microsecond, which would pass for lost rows at some megahertz.
		const lastBits = 0x1p-49
		g.Even = c.isEven() && g.Step > lastBits*math.Abs(g.value(&times[0]))
		// A tie goes to the reading that is in order, and then to the shorter step. Line refuses it where that would matter.
		if c.single > most.single || c.single == most.single && g.Kind == Date && (c.back < most.back || c.back == most.back && g.Step < best.Step) {
			best, most = g, c
		}
	}
	return best, most
}

// Refit keeps an even grid while some more times keep to it, which a few rows could not show by themselves.
func (g Grid) Refit(times []Time, zone *time.Location, given Reading) Grid {
	g.zone = zone
	c := g.census(times)
	overruled := given != Either && given != g.Reading && (g.Reading == DayFirst || g.Reading == MonthFirst)
	if g.Even && !overruled && c.unread == 0 && (c.isEven() || c.short == 0 && c.forward < 4*leastSteps) {
		return g
	}
	return Fit(times, zone, given)
}

func (g *Grid) isDated() bool { return g.Kind == Date || g.Reading == Compact || g.Epoch != 0 }

// value returns a time in the units of Step, or NaN if the grid cannot read it. Copying the time would take longer than the rest.
func (g *Grid) value(t *Time) float64 {
	switch {
	case t.Kind != g.Kind:
		return math.NaN()
	case g.Reading == Compact:
		return compactDate(t.Readings[0])
	case g.Reading == MonthFirst:
		return t.Readings[1]
	case g.Epoch != 0:
		return t.Readings[0] * g.Epoch
	}
	return t.Readings[0]
}

// elapsed returns the time from one to another, without the time that is closed.
func (g *Grid) elapsed(from, to *Time) float64 {
	d := g.value(to) - g.value(from)
	switch {
	case g.Kind == TimeOfDay && d < -day/2:
		return d + day // past midnight
	case !g.isAlways() && d != 0 && !math.IsNaN(d):
		// A row at a closed time is still later than the one before it.
		if open := g.openTime(g.local(*to)) - g.openTime(g.local(*from)); open != 0 {
			return open
		}
		return math.Copysign(g.Step*slack, d)
	}
	return d
}

// findStep takes the shortest step that is common, since absent rows make longer ones.
func (g *Grid) findStep(times []Time) {
	steps := make([]float64, 0, len(times))
	for i := 1; i < len(times); i++ {
		if d := g.elapsed(&times[i-1], &times[i]); d > 0 && d < math.MaxInt64 {
			steps = append(steps, d)
		}
	}
	if len(steps) == 0 {
		return
	}
	slices.Sort(steps)
	common := steps[len(steps)/10]
	steps = slices.DeleteFunc(steps, func(d float64) bool { return d < common/2 || d > 1.5*common })
	if median := steps[(len(steps)-1)/2]; median >= 1 && (g.Kind != Number || g.isDated()) {
		g.Step = math.Round(1e3*median) / 1e3
	} else {
		// The mean undoes the rounding of 1/256 to 0.003 and 0.004.
		for _, d := range steps {
			g.Step += d
		}
		g.Step /= float64(len(steps))
	}
	if g.isDated() {
		g.findCalendar(times)
	}
}

func (g *Grid) findCalendar(times []Time) {
	locals := make([]float64, 0, len(times))
	for _, t := range times {
		if t.Kind == g.Kind {
			locals = append(locals, g.local(t))
		}
	}
	g.findMonths(locals)
	g.findPartsOfMonths(locals)
	g.findHours(locals)
	g.findClosedDays(locals)
}

// census sorts the steps between some times by their length.
type census struct {
	all, forward, back int
	// single steps are of one step of the grid, whole ones of any number, and short ones of well under one.
	single, whole, short int
	// unread counts the times that the grid cannot read, or has no place for.
	unread int
}

func (g *Grid) census(times []Time) (c census) {
	for i := range times {
		t := &times[i]
		if (math.IsNaN(g.value(t)) || g.Closed != 0 && g.isClosedDay(g.local(*t))) && !t.isNone() {
			c.unread++
		}
		if i == 0 {
			continue
		}
		steps := g.elapsed(&times[i-1], t) / g.Step
		if !math.IsNaN(steps) {
			c.all++
		}
		if steps < 0 {
			c.back++
		}
		if !(steps > 0) {
			continue
		}
		c.forward++
		nearest := math.Round(steps)
		if nearest == 0 {
			c.short++
		} else if math.Abs(steps-nearest) <= slack {
			c.whole++
		}
		if nearest == 1 {
			c.single++
		}
	}
	return c
}

// isEven allows many absent rows and some repeated ones. It allows hardly a short step, which shows that rows were stamped
// as they arrived, so that a long step is no sign of a lost one.
func (c census) isEven() bool {
	return c.forward >= leastSteps && 3*c.forward >= 2*c.all && 3*c.single >= c.forward &&
		10*c.whole >= 9*c.forward && 100*(c.short-1) < c.forward
}

// isLastDigit reports whether the step is only the last digit of the times. At 750 Hz, milliseconds go up by 1, 1 and 2,
// and at 1024 Hz every 43rd comes twice. Those odd steps come at a steady beat, as rows that are lost or sent again
// seldom do. The rate is 0, or may show that the step is true.
func (g *Grid) isLastDigit(times []Time, c census, rate float64) bool {
	const leastBeats = 8
	isDigit := func(v float64) bool { return math.Abs(math.Remainder(math.Log10(v), 1)) < 1e-3 }
	if c.all-c.single < leastBeats || !isDigit(g.Step) || isDigit(g.Step*rate) || rate == 0 && g.Step > 0.5 {
		return false
	}
	beats, last := map[int]int{}, 0
	for i := 1; i < len(times); i++ {
		if steps := math.Round(g.elapsed(&times[i-1], &times[i]) / g.Step); steps == 0 || steps == 2 {
			beats[i-last]++
			last = i
		}
	}
	for rows, count := range beats {
		if 5*(count+beats[rows+1]) >= 4*(c.all-c.single) {
			return true
		}
	}
	return false
}

// Seasons returns the calendar's cycles in steps, shortest first.
func (g *Grid) Seasons() (seasons []float64) {
	if g.Step < 1 || !g.Even && g.Months == 0 || g.Kind == Number && !g.isDated() {
		return nil
	}
	for _, cycle := range []float64{hour, g.openDay(), g.openWeek(), g.openWeek() / week * year} {
		// Rounding makes a year exactly 12 months.
		if steps := math.Round(1e6*cycle/g.Step) / 1e6; steps >= 2 {
			seasons = append(seasons, steps)
		}
	}
	return seasons
}

// Before reports whether one time is earlier than another. A row that has no time waits for none.
func (g *Grid) Before(a, b Time) bool { return g.elapsed(&b, &a) < 0 || math.IsNaN(g.value(&a)) }

// NoLater reports whether both are times, and the first does not come after the second.
func (g *Grid) NoLater(a, b Time) bool { return g.elapsed(&b, &a) <= 0 }

// Coincide reports whether a time belongs to the same step as an earlier one, or has none of its own.
func (g *Grid) Coincide(earlier, t Time) bool {
	d := g.elapsed(&earlier, &t)
	return !(d > 0 && d >= g.Step/2)
}
