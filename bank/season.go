package bank

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Periods are up to four lengths of a season, in rows, such as Periods{24, 168} for the day and week of hourly samples.
// Zeros are unused places. As text they are "24,168", and in JSON a list.
type Periods [4]int

// longestPeriod leaves a filter's delay line room for the lags around it.
const longestPeriod = backend.MaxHistory / 2

// NoSeason says that a series has none, where the zero value leaves a forecast to find them. As text and in JSON it is "none".
var NoSeason = noSeason()

func noSeason() Periods { return Periods{Off} }

const noSeasonWord = "none"

func (p Periods) any() bool { return p != Periods{} && p != noSeason() }

// list returns the periods in rising order, each once.
func (p Periods) list() []int {
	if p == noSeason() {
		return nil
	}
	used := slices.DeleteFunc(p[:], func(period int) bool { return period == 0 })
	slices.Sort(used)
	return slices.Compact(used)
}

func (p Periods) sorted() (sorted Periods) {
	if p == noSeason() {
		return p
	}
	copy(sorted[:], p.list())
	return sorted
}

func periodsOf(list []int) (p Periods, err error) {
	if len(list) > len(p) {
		return p, fmt.Errorf("there are %d periods; the limit is %d", len(list), len(p))
	}
	for _, period := range list {
		if period < 2 || period > longestPeriod {
			return p, fmt.Errorf("a period is %d; it must be from 2 to %d rows", period, longestPeriod)
		}
	}
	copy(p[:], slices.Compact(slices.Sorted(slices.Values(list))))
	return p, nil
}

// String joins the periods with commas.
func (p Periods) String() string {
	if p == noSeason() {
		return noSeasonWord
	}
	var words []string
	for _, period := range p.list() {
		words = append(words, strconv.Itoa(period))
	}
	return strings.Join(words, ",")
}

// UnmarshalText reads periods that are joined by commas.
func (p *Periods) UnmarshalText(text []byte) (err error) {
	if string(text) == noSeasonWord {
		*p = noSeason()
		return nil
	}
	var list []int
	for word := range strings.SplitSeq(string(text), ",") {
		period, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil {
			return fmt.Errorf("got %q; it must be whole numbers of rows, such as 24,168, or none", text)
		}
		list = append(list, period)
	}
	*p, err = periodsOf(list)
	return err
}

// MarshalJSON writes a list.
func (p Periods) MarshalJSON() ([]byte, error) {
	if p == noSeason() {
		return json.Marshal(noSeasonWord)
	}
	return json.Marshal(append([]int{}, p.list()...))
}

// UnmarshalJSON reads a list.
func (p *Periods) UnmarshalJSON(text []byte) (err error) {
	if string(text) == strconv.Quote(noSeasonWord) {
		*p = noSeason()
		return nil
	}
	var list []int
	if json.Unmarshal(text, &list) != nil {
		return fmt.Errorf("%s is not a list of periods, such as [24, 168]", text)
	}
	*p, err = periodsOf(list)
	return err
}

// lags returns those that a filter reads for the sake of its seasons, in any order and some more than once.
//
// The same time in an earlier season says what to expect. The sample a horizon before that one says how that season
// then stood against this one, whose newest sample is as old.
func (p Periods) lags(horizon int) []int {
	const seasons = 4
	var lags []int
	around := func(lag int, offsets ...int) {
		for _, offset := range offsets {
			lags = append(lags, lag+offset)
		}
	}
	periods := p.list()
	for k, period := range periods {
		latest := (horizon + period - 1) / period * period
		around(latest, -1, 0, 1, 2, horizon, horizon+1)
		for earlier := 1; earlier < seasons; earlier++ {
			around(latest+earlier*period, 0, horizon)
		}
		if k > 0 {
			// These are the day before and the day after the same day of last week.
			shorter := periods[k-1]
			around(latest-shorter, 0, 1, 2)
			around(latest+shorter, 0, 1, 2)
		}
	}
	const deepest = longestPeriod + 2*backend.MaxHorizon
	return slices.DeleteFunc(lags, func(lag int) bool { return lag < horizon || lag > deepest })
}

// checkOwnLags refuses a Season or Feedback that does not suit the job or the wiring.
func (c *Config) checkOwnLags(s Settings, p pattern) error {
	if _, err := periodsOf(s.Season.list()); err != nil {
		return &SettingError{"Season", s.Season.String(), err.Error()}
	}
	switch {
	case s.Season.any() && c.Job != Predict && c.Job != Clean:
		return &SettingError{Field: "Season", problem: fmt.Sprintf("the %s job reads only other channels, and takes no $Season", c.Job)}
	case s.Feedback > 0 && c.Job != Predict:
		return &SettingError{Field: "Feedback", problem: fmt.Sprintf("the %s job takes no $Feedback", c.Job)}
	case s.Feedback > 0 && !p.readsOthers():
		return &SettingError{Field: "Feedback", problem: "$Feedback is for a filter with inputs; one without reads as much of its own past as $Lags says"}
	}
	return nil
}
