package long

import (
	"slices"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/roles"
)

// checks hold the whole table to what its first rows suggested.
type checks struct {
	top    *roles.Table
	roles  roles.Roles
	series []seriesChecks
	// overlap is set once a row is no later than the one before it, as happens only where there are several series.
	overlap  bool
	all      clock.Order
	lastTime string
	parsed   clock.Time // of lastTime
}

type seriesChecks struct {
	name        string
	order       clock.Order
	first, last []string // rows
}

// see takes each row in the file's order.
func (c *checks) see(s Sample, row []string) error {
	if s.Series.Index == len(c.series) {
		c.series = append(c.series, seriesChecks{name: s.Series.Name})
	}
	if len(c.roles.Time) == 0 {
		return nil
	}
	series := &c.series[s.Series.Index]
	if s.Time != c.lastTime {
		c.parsed, _ = clock.Parse(s.Time)
	}
	series.order.Add(c.parsed, s.Time)
	if c.roles.Doubtful && !c.overlap {
		c.overlap = c.all.Add(c.parsed, s.Time) <= 0 || s.Time == c.lastTime
	}
	c.lastTime = s.Time
	if !c.roles.Guessed || c.roles.Remarks == nil {
		return nil
	}
	return c.checkMixture(series, row)
}

// checkMixture notices when a guessed series is really several, which a column of remarks tells apart.
// Their times then repeat: at once if they are interleaved, and from the first if not.
func (c *checks) checkMixture(series *seriesChecks, row []string) error {
	if series.first == nil {
		series.first, series.last = slices.Clone(row), slices.Clone(row)
	}
	time := c.roles.Time[0]
	for _, earlier := range [][]string{series.first, series.last} {
		for _, column := range c.roles.Remarks {
			if earlier[time] == row[time] && earlier[column] != row[column] {
				guess := c.top.Option(c.roles.Series...)
				return message.Errorf("the series %s has rows for both %s and %s at one time; if those are different series give --series-column %q, and otherwise --series-column %q",
					phrase.Quote(series.name), phrase.Quote(earlier[column]), phrase.Quote(row[column]), guess+","+c.top.Option(column), guess)
			}
		}
	}
	copy(series.last, row)
	return nil
}

// conclude refuses a doubtful guess that no row has borne out.
func (c *checks) conclude() error {
	if !c.roles.Doubtful || c.overlap || len(c.series) == 1 {
		return nil
	}
	return Doubt(c.top, c.roles)
}

// Doubt is the error of a doubtful guess at the series, in a table where no time comes twice.
func Doubt(top *roles.Table, r roles.Roles) error {
	return message.Errorf("no time comes twice, so column %q may name series or only describe one signal; give --series-column %[1]q or --series-column none",
		top.Option(r.Series...))
}

// Unsorted names the series whose times go back, as far as they have been read.
func (t *Table) Unsorted() (names []string) {
	for i := range t.checks.series {
		if _, found := t.checks.series[i].order.FirstReversal(); found {
			names = append(names, t.checks.series[i].name)
		}
	}
	return names
}

func (c *checks) warnings() []string {
	var alike []string
	spellings := map[string]string{}
	for i := range c.series {
		name := c.series[i].name
		likeness := cell.Likeness(name)
		if other, found := spellings[likeness]; found {
			alike = append(alike, other, name)
		}
		spellings[likeness] = name
	}
	if alike == nil {
		return nil
	}
	return []string{"these are read as different series, though their names are nearly the same: " + phrase.Names(slices.Compact(alike))}
}
