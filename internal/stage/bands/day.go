package bands

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// A day is divided into at most so many hours.
	mostHours = 24
	// An hour's size remembers rememberedErrors of its errors. It starts as if priorErrors had been of the usual size.
	rememberedErrors = 50
	priorErrors      = 8
	// An error counts as at most hourGrowth times its hour's size, which is at least leastHourSize.
	hourGrowth    = 4
	leastHourSize = 0.1
)

// day has the size of a band's errors at each hour. A day is any season, and an hour any part of it.
// The zero value is for a series with no season.
type day struct {
	// period is in rows, and phase is that of the row in hand.
	period, phase int
	// sizes are relative to the band's slow size.
	sizes []float64
}

// newDay takes the shortest of some periods that has a row for every hour, or else the shortest of all.
func newDay(periods []int) day {
	if len(periods) == 0 {
		return day{}
	}
	period := periods[max(slices.IndexFunc(periods, func(p int) bool { return p >= mostHours }), 0)]
	if period%mostHours != 0 {
		period = periods[0]
	}
	return day{period: period, sizes: slices.Repeat([]float64{1}, min(period, mostHours))}
}

func (d *day) hour(ahead int) int { return (d.phase + ahead) % d.period * len(d.sizes) / d.period }

// factor is the size at the row that is so many on, over that of the whole day.
func (d *day) factor(ahead int) float64 {
	if d.period == 0 {
		return 1
	}
	return d.sizes[d.hour(ahead)] * float64(len(d.sizes)) / floats.Sum(d.sizes)
}

// add takes the relative size of the error of the row in hand, and the count of all errors.
func (d *day) add(size, errors float64) {
	if d.period == 0 {
		return
	}
	hours := float64(len(d.sizes))
	// The errors of one hour of one day are much alike, and count as one.
	memory := float64(d.period) / hours * min(priorErrors+errors/float64(d.period), rememberedErrors)
	mean := &d.sizes[d.hour(0)]
	*mean = max(*mean+(min(size, hourGrowth**mean)-*mean)/memory, leastHourSize)
}

// pass ends a row.
func (d *day) pass() {
	if d.period > 0 {
		d.phase = (d.phase + 1) % d.period
	}
}
