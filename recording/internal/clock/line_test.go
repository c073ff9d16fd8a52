package clock

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var monday = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// every returns the dates so many steps after a Monday, for each stretch of steps from one number up to the next.
func every(step time.Duration, stretches ...int) (times []Time) {
	for stretch := range slices.Chunk(stretches, 2) {
		for n := stretch[0]; n < stretch[1]; n++ {
			times = append(times, At(secondsOf(monday.Add(time.Duration(n)*step))))
		}
	}
	return times
}

// run returns the line after some times, and the steps that they took.
func run(times []Time, earlier *Line, rules Rules) (line Line, steps int64, err error) {
	line = NewLine(times[:min(len(times), 400)], nil, earlier, rules)
	for _, t := range times {
		advance, err := line.Place(t)
		if err != nil {
			return line, steps, err
		}
		steps += advance
	}
	return line, steps, nil
}

func TestSeasonsFollowFromTheStep(t *testing.T) {
	months := func(n int) (times []Time) {
		for i := range 20 {
			times = append(times, At(secondsOf(monday.AddDate(0, n*i, -1))))
		}
		return times
	}
	for name, c := range map[string]struct {
		times []Time
		want  []float64
	}{
		"hours":        {every(time.Hour, 0, 50), []float64{24, 168, 8765.82}},
		"days":         {every(24*time.Hour, 0, 50), []float64{7, 365.2425}},
		"working days": {every(24*time.Hour, 0, 5, 7, 12, 14, 18, 21, 26), []float64{5, 260.8875}},
		"months":       {months(1), []float64{12}},
		"quarters":     {months(3), []float64{4}},
		"years":        {months(12), nil},
		"a signal":     {every(time.Millisecond, 0, 50), nil},
		"numbers":      {parseAll("1", "2", "3", "4", "5", "6"), nil},
	} {
		g := Fit(c.times, nil, Either)
		assert.True(t, g.Even, name)
		assert.Equal(t, c.want, g.Seasons(), name)
	}
}

func TestEachRowTakesTheStepOfItsTime(t *testing.T) {
	seasonal := Rules{Seasonal: true}
	for name, c := range map[string]struct {
		times []Time
		rules Rules
		want  int64
	}{
		"absent":                   {every(time.Hour, 0, 30, 36, 50), seasonal, 50},
		"sent twice":               {every(time.Hour, 0, 30, 24, 50), seasonal, 50},
		"sent twice, not seasonal": {every(time.Hour, 0, 30, 24, 50), Rules{}, 56},
		"sent twice, in a cycle":   {every(time.Hour, 0, 30, 24, 50), Rules{Cycle: 10}, 60},
		"the clocks go back":       {every(10*time.Second, 0, 500, 140, 600), seasonal, 600},
		"a holiday":                {every(24*time.Hour, 0, 5, 7, 12, 15, 19), seasonal, 15},
		"a pause of years":         {every(time.Hour, 0, 30, 168*1000, 168*1000+24), seasonal, 168*49 + 24},
		"a pause, in brief":        {every(time.Hour, 0, 30, 1000, 1020), Rules{Brief: true}, 57},
		"a row with no time":       {slices.Concat(every(time.Hour, 0, 9), []Time{None}, every(time.Hour, 10, 20)), seasonal, 20},
		"a coarse clock":           {parseAll("1", "1", "1", "2", "2", "2", "3", "3", "4", "4", "4", "6", "6"), seasonal, 13},
		"stamped as they arrived":  {parseAll("0", "10", "20", "50", "51", "52", "60", "70", "80", "90"), seasonal, 10},
		"rounded":                  {parseAll("0.000", "0.004", "0.008", "0.012", "0.016", "0.020", "0.023", "0.031", "0.035"), seasonal, 10},
		"too fast for a date":      {every(250*time.Nanosecond, 0, 400), seasonal, 400},
		"past midnight":            {parseAll("23:56", "23:57", "23:58", "23:59", "00:01", "00:02"), seasonal, 7},
	} {
		_, steps, err := run(c.times, nil, c.rules)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, steps, name)
	}
}

func TestTheRoundingOfFastTimesIsNoLostOrRepeatedRow(t *testing.T) {
	for _, rate := range []float64{400, 512, 600, 750, 900, 1024, 1200, 1500} {
		var times []Time
		for i := range 1000 {
			times = append(times, Numbered(math.Round(1000*float64(i)/rate)/1000))
		}
		_, steps, err := run(times, nil, Rules{Seasonal: true})
		require.NoError(t, err)
		assert.Equal(t, int64(len(times)), steps, rate)
	}
	var lossy []Time
	for i := range 380 {
		lossy = append(lossy, Numbered(float64(i+i/19)/1000))
	}
	_, steps, _ := run(lossy, nil, Rules{Rate: 1000})
	assert.Equal(t, int64(399), steps, "the rate says that rows are lost")
}

func TestADateThatReadsTwoWaysIsSettledByTheNextDay(t *testing.T) {
	head := parseAll("01/02/2024 23:55", "01/02/2024 23:56", "01/02/2024 23:57", "01/02/2024 23:58", "01/02/2024 23:59")
	for _, next := range parseAll("02/02/2024 00:01", "01/03/2024 00:01") {
		line, _, _ := run(head, nil, Rules{})
		steps, err := line.Place(next)
		require.NoError(t, err)
		assert.Equal(t, int64(2), steps)
	}
}

func TestTimesThatAreNotOneSeriesInOrderAreAFault(t *testing.T) {
	reversed := every(time.Hour, 0, 30)
	slices.Reverse(reversed)
	interleaved := slices.Concat(every(time.Hour, 0, 1000), every(time.Hour, 500, 1000))
	byTime := func(a, b Time) int { return cmp.Compare(a.Readings[0], b.Readings[0]) }
	slices.SortFunc(interleaved, byTime)
	for name, c := range map[string]struct {
		times []Time
		want  error
	}{
		"newest first":            {reversed, ErrRestart},
		"shuffled":                {parseAll("0", "7", "14", "1", "8", "15", "2", "9", "16", "3"), ErrRestart},
		"one after another":       {every(time.Hour, 0, 600, 0, 5), ErrRestart},
		"the second starts later": {every(time.Hour, 0, 600, 100, 600), ErrRestart},
		"a wild time":             {every(time.Hour, 0, 30, 9000, 9001, 31, 40), ErrRestart},
		"two at each time":        {slices.SortedFunc(slices.Values(every(time.Hour, 0, 30, 0, 30)), byTime), ErrRepeats},
		"a second joins later":    {interleaved, ErrRepeats},
	} {
		_, _, err := run(c.times, nil, Rules{Seasonal: true})
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestARunGoesOnFromTheMarkOfTheLast(t *testing.T) {
	short, all := Rules{Seasonal: true, Overlap: SkipShort}, Rules{Seasonal: true, Overlap: SkipAll}
	first, _, _ := run(every(time.Hour, 0, 1000), nil, short)
	earlier, err := FromMark(first.Mark())
	require.NoError(t, err)
	for name, c := range map[string]struct {
		times []Time
		rules Rules
		want  int64
	}{
		"one row":               {every(time.Hour, 1000, 1001), short, 1},
		"a hole":                {every(time.Hour, 1012, 1014), short, 14},
		"an overlap":            {every(time.Hour, 900, 1014), short, 14},
		"the file has grown":    {every(time.Hour, 0, 1014), all, 14},
		"nothing new":           {every(time.Hour, 0, 1000), all, 0},
		"answered in its phase": {every(time.Hour, 0, 1014), short, 14 + 6*168},
		"another pace":          {every(time.Minute, 100_000, 100_010), short, 10},
	} {
		_, steps, err := run(c.times, earlier, c.rules)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, steps, name)
	}

	seconds := parseAll("0", "1", "2", "3", "4", "5")
	first, _, _ = run(seconds, nil, all)
	_, steps, _ := run(seconds, &first, all)
	assert.Equal(t, int64(len(seconds)), steps, "times that count from the start of each recording")
}

func TestNightsAreGapsOnceTheHoursChange(t *testing.T) {
	line, _, _ := run(every(time.Hour, 9, 17, 33, 41, 57, 65), nil, Rules{})
	var steps []int64
	for _, at := range every(time.Hour, 81, 90, 105, 106) {
		advance, err := line.Place(at)
		require.NoError(t, err)
		steps = append(steps, advance)
	}
	assert.Equal(t, []int64{1, 1, 1, 1, 1, 1, 1, 1, 1, 16}, steps)
}
