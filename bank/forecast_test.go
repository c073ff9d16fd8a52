package bank_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
	"github.com/rffbank/rffbank/internal/synth/baseline"
)

// stepAll returns a block with every result that a bank with a Coverage gives.
func stepAll(t testing.TB, b *bank.Bank, in []float32) bank.Block {
	t.Helper()
	c := b.Config()
	room := func() []float32 { return make([]float32, len(in)/c.Channels*len(c.Filters)) }
	block := bank.Block{In: in, Out: room(), Deviations: room(), ZScores: room(), Lower: room(), Upper: room()}
	require.NoError(t, b.StepBlock(t.Context(), block))
	return block
}

// forecastOf steps a new bank through some series of one length, and forecasts them.
func forecastOf(t *testing.T, c bank.Config, rows int, series ...[]float64) bank.Forecast {
	t.Helper()
	c.Channels, c.Runtime = len(series), onCPU
	in := synth.Interleave(series...)
	b := open(t, c, nil)
	require.NoError(t, b.Calibrate(in))
	step(t, b, in)
	f, err := b.Forecast(t.Context(), rows)
	require.NoError(t, err)
	return f
}

func planesOf(f bank.Forecast) []float32 { return slices.Concat(f.Out, f.Lower, f.Upper) }

func tabulate(rows int, value func(row int) float64) []float64 {
	series := make([]float64, rows)
	for row := range series {
		series[row] = value(row)
	}
	return series
}

func daily(row int) float64 {
	angle := 2 * math.Pi * float64(row) / 24
	return 100 + 10*math.Sin(angle) + 5*math.Sin(2*angle+1)
}

// checkForecast holds that a forecast moves nothing, and that a plain filter's starts with its next predictions.
func checkForecast(t *testing.T, runtime bank.Runtime, rows int) {
	in := eventful(rows + 3)
	for _, name := range []string{"predict", "horizon", "season"} {
		for _, plain := range []bool{false, true} {
			c := wirings(runtime)[name]
			c.Coverage, c.Plain = 0.9, plain
			b, known := open(t, c, in), 4*min(max(c.Horizon, 1), 3)
			step(t, b, in[:4*rows])
			before := save(t, b)
			f, err := b.Forecast(t.Context(), 12)
			require.NoError(t, err)
			require.True(t, bytes.Equal(before, save(t, b)), name)
			if plain {
				requireIdentical(t, step(t, b, in[4*rows:])[:known], f.Out[:known])
			}
		}
	}
}

func TestAForecastMovesNothing(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r bank.Runtime) { checkForecast(t, r, 100) })
}

func TestAForecastIsTheSameHoweverItsRowsCame(t *testing.T) {
	const rows, cut = 2300, 2100
	in := synth.Interleave(synth.HourlyLoad(rows, 1), synth.Damage{Impulses: 0.01, Gaps: 0.02}.Apply(live(rows, 2), 2))
	c := bank.Config{Channels: 2, Coverage: 0.9, Runtime: onCPU}
	forecast := func(b *bank.Bank) []float32 {
		f, err := b.Forecast(t.Context(), 30)
		require.NoError(t, err)
		return planesOf(f)
	}
	whole, parts := open(t, c, in), open(t, c, in)
	step(t, whole, in)
	for part := range slices.Chunk(in[:2*cut], 2*77) {
		step(t, parts, part)
	}
	second := load(t, save(t, parts), bank.LoadOptions{Runtime: bank.Runtime{Backend: bank.CPU, Threads: 1}, Channels: []int{1}})
	step(t, second, columns(in[2*cut:], 2, 1))
	requireIdentical(t, columns(forecast(whole), 2, 1), forecast(second))
}

func TestThreadsShareTheKeepingOfAWideBanksHistory(t *testing.T) {
	const channels, rows = 4097, 70
	in := synth.Interleave(synth.Noise{Sigma: 1}.Series(channels*rows, 1))
	saved := func(threads int) []byte {
		b := open(t, bank.Config{Channels: channels, Settings: small, Runtime: bank.Runtime{Backend: bank.CPU, Threads: threads}}, nil)
		step(t, b, in)
		return save(t, b)
	}
	assert.True(t, bytes.Equal(saved(1), saved(2)))
}

func TestOrdinarySeriesAreForecastWithNoSettings(t *testing.T) {
	const rows, ahead = 700, 48
	noise := synth.Noise{Sigma: 1}.Series(rows+ahead, 1)
	from := func(row, start int, size float64) float64 { return size * float64(min(max(row-start+1, 0), 1)) }
	during := func(start, end int, v float64) func(int, float64) float64 {
		return func(row int, sample float64) float64 {
			if row >= start && row < end {
				return v
			}
			return sample
		}
	}
	for name, c := range map[string]struct {
		truth  func(row int) float64
		damage func(row int, sample float64) float64
		// within is the greatest mean error. The noise has a deviation of 1.
		within float64
	}{
		"a line":                  {truth: func(row int) float64 { return 3 * float64(row) }, within: 1},
		"a day":                   {truth: daily, within: 0.5},
		"a day that grows":        {truth: func(row int) float64 { return daily(row) * math.Exp(float64(row)/500) }, within: 1.5},
		"a counter's reset":       {truth: func(row int) float64 { return 100*float64(row) - from(row, rows-90, 100*(rows-91)) }, within: 3},
		"a reset in the last row": {truth: func(row int) float64 { return 100*float64(row) - from(row, rows-1, 100*(rows-2)) }, within: 5},
		"a reset in a gap": {
			truth:  func(row int) float64 { return 100*float64(row) - from(row, rows-30, 100*(rows-31)) },
			damage: during(rows-35, rows-25, math.NaN()), within: 3,
		},
		"weekends":                {truth: func(row int) float64 { return daily(row) - from((row+90)%168, 120, 70) }, within: 1.5},
		"a step of days ago":      {truth: func(row int) float64 { return daily(row) + from(row, rows-60, 60) }, within: 1},
		"a step of hours ago":     {truth: func(row int) float64 { return daily(row) + from(row, rows-5, 60) }, within: 1.5},
		"an outage":               {truth: daily, damage: during(rows-20, rows-8, 0), within: 0.5},
		"a spike in the last row": {truth: daily, damage: during(rows-1, rows, 1e6), within: 0.5},
		"a gap of days":           {truth: daily, damage: during(rows-100, rows-10, math.NaN()), within: 0.5},
		"a gap at the end":        {truth: daily, damage: during(rows-31, rows, math.NaN()), within: 0.75},
	} {
		series := tabulate(rows, func(row int) float64 { return c.truth(row) + noise[row] })
		for row := range series {
			if c.damage != nil {
				series[row] = c.damage(row, series[row])
			}
		}
		miss := 0.0
		for lead, v := range forecastOf(t, bank.Config{}, ahead, series).Out {
			miss += math.Abs(float64(v)-c.truth(rows+lead)) / ahead
		}
		assert.Less(t, miss, c.within, name)
	}
}

// The last of these spikes lasts a row longer, so its rise matches the season and its fall does not.
func TestTheEndOfASpikeIsNotAStep(t *testing.T) {
	const rows = 124
	series := changed(synth.Noise{Sigma: 1}.Series(rows, 1), 0, func(v float64) float64 { return 100 + v })
	for row := 0; row < rows; row += 24 {
		series[row] += 40
	}
	series[121] += 40
	f := forecastOf(t, bank.Config{Settings: bank.Settings{Season: bank.Periods{24}}}, 12, series)
	assert.InDeltaSlice(t, slices.Repeat([]float32{100}, 12), f.Out, 3)
}

func TestAChaoticSeriesKeepsTheGainOfTheCosines(t *testing.T) {
	const rows, ahead = 2500, 10
	chaos := synth.MackeyGlass(rows + 800)
	var pasts [][]float64
	var truth []float64
	for start := 0; start < 780; start += 100 {
		pasts, truth = append(pasts, chaos[start:start+rows]), append(truth, chaos[start+rows+ahead-1])
	}
	lastRowDB := func(s bank.Settings) float64 {
		return errorDB(forecastOf(t, bank.Config{Settings: s}, ahead, pasts...).Out[(ahead-1)*len(pasts):], 0, truth, 0)
	}
	assert.Less(t, lastRowDB(bank.Settings{}), lastRowDB(bank.Settings{Plain: true})+1)
}

// hostileSeries returns a series of any length, size and shape.
func hostileSeries(rng *rand.Rand) []float64 {
	shapes := []func(row int) float64{
		func(int) float64 { return rng.NormFloat64() / rng.NormFloat64() },
		func(int) float64 { return math.Floor(rng.ExpFloat64() / 3) },
		func(int) float64 { return 1 },
		func(row int) float64 { return math.Pow(1.05, float64(row)) * math.Sin(float64(row)) },
		func(row int) float64 { return math.Pow(1.1, float64(row)) },
		func(row int) float64 { return math.Pow(0.5, float64(row)) },
		func(row int) float64 { return float64(row % 17) },
		func(row int) float64 { return max(200-float64(row*row)/100, 0) },
		daily,
	}
	first, second := shapes[rng.IntN(len(shapes))], shapes[rng.IntN(len(shapes))]
	rows := 1 + rng.IntN(1<<rng.IntN(9))
	change, gaps, size := rng.IntN(2*rows), rng.Float64()*float64(rng.IntN(2)), math.Pow(10, float64(rng.IntN(60)-35))
	return tabulate(rows, func(row int) float64 {
		switch {
		case row > 0 && rng.Float64() < gaps:
			return math.NaN()
		case row < change:
			return float64(float32(size * first(row)))
		}
		return float64(float32(size * second(row)))
	})
}

func TestAForecastIsBoundedByItsHistory(t *testing.T) {
	rng := rand.New(rand.NewPCG(21, 0))
	for trial := range 150 {
		series, ahead := hostileSeries(rng), 1+rng.IntN(1<<rng.IntN(10))
		c := bank.Config{Coverage: 0.99, Settings: bank.Settings{Features: 16}}
		if trial%3 == 0 {
			c.Features, c.Season = 64, bank.Periods{2 + rng.IntN(30)}
		}
		f := forecastOf(t, c, ahead, series)

		last := len(series) - 1
		for math.IsNaN(series[last]) {
			last--
		}
		present := slices.DeleteFunc(slices.Clone(series), math.IsNaN)
		low, high := slices.Min(present), slices.Max(present)
		for lead, v := range f.Out {
			// The rows since the last sample count as rows ahead, and so may one that is taken for a spike.
			reach := (high-low)*(0.5+3*float64(len(series)+lead-last+1)/float64(last+1)) + 1e-6*max(high, -low)
			require.True(t, float64(v) >= low-reach && float64(v) <= high+reach, "trial %d: %v in row %d of %v", trial, v, lead, series)
			require.True(t, -math.MaxFloat32 <= f.Lower[lead] && f.Lower[lead] <= v && v <= f.Upper[lead] && f.Upper[lead] <= math.MaxFloat32, trial)
			require.True(t, low < 0 || f.Lower[lead] >= 0, trial)
		}
	}
}

func TestAForecastDoesNotReachBackOverABreak(t *testing.T) {
	const before, lost, after, ahead = 600, 11, 100, 24
	noise := synth.Noise{Sigma: 1}.Series(before+lost+after, 1)
	in := synth.Interleave(tabulate(len(noise), func(row int) float64 { return daily(row) + noise[row] }))
	b := open(t, bank.Config{Channels: 1, Runtime: onCPU}, in)
	step(t, b, in[:before])
	require.NoError(t, b.StepBlock(t.Context(), bank.Block{In: in[before+lost:], Out: make([]float32, after), AfterBreak: true}))
	f, err := b.Forecast(t.Context(), ahead)
	require.NoError(t, err)
	assert.Equal(t, []bank.Periods{{24}}, f.Seasons)
	assert.Less(t, errorDB(f.Out, 0, tabulate(ahead, func(lead int) float64 { return daily(len(in) + lead) }), 0), 0.0)
}

// The samples of a channel far from zero reach the stages less an offset, and so may all be positive or not.
func TestAnOffsetIsNotTakenForZero(t *testing.T) {
	const rows, offset = 200, 1e5
	falling := tabulate(rows, func(row int) float64 { return offset + float64(rows-row) })
	f := forecastOf(t, bank.Config{Origins: []bank.Origin{{Offset: offset}}}, 20, falling)
	assert.InDelta(t, offset-19, f.Out[19], 1)
}

func TestAForecastDoesNotDependOnUnits(t *testing.T) {
	demand := synth.HourlyLoad(500, 1)
	want := planesOf(forecastOf(t, bank.Config{Coverage: 0.9}, 24, demand))
	for _, unit := range []float32{1e-15, 1e12} {
		got := forecastOf(t, bank.Config{Coverage: 0.9}, 24, changed(slices.Clone(demand), 0, func(v float64) float64 { return v * float64(unit) }))
		assert.InEpsilonSlice(t, scaled(want, unit), planesOf(got), 5e-3)
	}
}

func TestSeasonsAreFoundUnlessTheyAreGiven(t *testing.T) {
	demand, noise := synth.HourlyLoad(1000, 1), synth.Noise{Sigma: 1}.Series(1000, 1)
	for given, want := range map[bank.Periods][]bank.Periods{
		{}: {{24, 168}, {}}, {12}: {{12}, {12}}, bank.NoSeason: {{}, {}},
	} {
		assert.Equal(t, want, forecastOf(t, bank.Config{Settings: bank.Settings{Season: given}}, 24, demand, noise).Seasons)
	}
}

func TestASuggestedSeasonLengthensTheHistoryAndIsSaved(t *testing.T) {
	const period, rows = 1440, 4500
	shape, noise := synth.Noise{Sigma: 1}.Series(period, 1), synth.Noise{Sigma: 0.1}.Series(rows, 2)
	in := synth.Interleave(tabulate(rows, func(row int) float64 { return shape[row%period] + noise[row] }))
	b := open(t, bank.Config{Channels: 1, Settings: small, Runtime: onCPU}, in)
	require.NoError(t, b.SuggestSeasons([][]int{{period, 1 << 20}}))
	step(t, b, in)
	f, err := load(t, save(t, b), bank.LoadOptions{Runtime: onCPU}).Forecast(t.Context(), 100)
	require.NoError(t, err)
	assert.Equal(t, []bank.Periods{{period}}, f.Seasons)
	assert.Less(t, errorDB(f.Out, 0, shape[rows%period:][:100], 0), -15.0)
}

// A bank with NoForecasts saves no history, and nor did those of format 2.
func TestACheckpointWithNoHistoryForecastsFromWhatItsFilterLearned(t *testing.T) {
	const rows, ahead = 1500, 20
	tone := tabulate(rows+ahead, func(row int) float64 { return math.Sin(float64(row) / 5) })
	in := synth.Interleave(tone[:rows])
	b := open(t, bank.Config{Channels: 1, NoForecasts: true, Runtime: onCPU}, in)
	step(t, b, in[:rows-3])
	_, err := b.Forecast(t.Context(), ahead)
	require.ErrorContains(t, err, "NoForecasts")

	b = load(t, save(t, b), bank.LoadOptions{Runtime: onCPU})
	step(t, b, in[rows-3:])
	f, err := b.Forecast(t.Context(), ahead)
	require.NoError(t, err)
	assert.Less(t, errorDB(f.Out, 0, tone[rows:], 0), powerDB(tone)-15)
}

func TestAForecastsBandFollowsTheTimeOfDayAndStartsWide(t *testing.T) {
	noise := synth.Noise{Sigma: 1}.Series(40*24, 1)
	loudByDay := tabulate(len(noise), func(row int) float64 { return daily(row) + noise[row]*float64(1+4*(row%24/12)) })
	f := forecastOf(t, bank.Config{Coverage: 0.9}, 24, loudByDay)
	assert.Greater(t, f.Upper[18]-f.Lower[18], 1.5*(f.Upper[6]-f.Lower[6]))

	for rows := 1; rows < 6; rows++ {
		f := forecastOf(t, bank.Config{Coverage: 0.9}, 1, loudByDay[:rows])
		assert.Greater(t, f.Upper[0]-f.Lower[0], float32(3), rows)
	}
}

// share is that of the samples which lie within their bounds.
func share(samples, lower, upper []float32) float64 {
	inside := 0
	for i, v := range samples {
		if lower[i] <= v && v <= upper[i] {
			inside++
		}
	}
	return float64(inside) / float64(len(samples))
}

func TestADaysForecastBeatsTheDayBeforeAndStaysInItsBand(t *testing.T) {
	const day, rows, start = 24, 1700, 1100
	demand := synth.HourlyLoad(rows, 2)
	in := synth.Interleave(demand)
	b := open(t, bank.Config{Channels: 1, Settings: dayAndWeek, Coverage: 0.8, Runtime: onCPU}, in)
	step(t, b, in[:start])
	var all bank.Forecast
	for today := range slices.Chunk(in[start:], day) {
		f, err := b.Forecast(t.Context(), day)
		require.NoError(t, err)
		all = bank.Forecast{Out: append(all.Out, f.Out...), Lower: append(all.Lower, f.Lower...), Upper: append(all.Upper, f.Upper...)}
		step(t, b, today)
	}
	assert.Less(t, errorDB(all.Out, 0, demand[start:], 0), baseline.ErrorDB(demand[start-day:rows-day], demand[start:])-8)
	assert.InDelta(t, 0.8, share(in[start:], all.Lower, all.Upper), 0.07)
}

func TestImpossibleForecastsAreRefused(t *testing.T) {
	for name, want := range map[string]string{"clean": "makes no forecast", "feedback": "FreeRun"} {
		_, err := open(t, wirings(onCPU)[name], nil).Forecast(t.Context(), 1)
		assert.ErrorContains(t, err, want)
	}
	for _, rows := range []int{0, -1, math.MaxInt32} {
		_, err := open(t, bank.Config{Channels: 1}, nil).Forecast(t.Context(), rows)
		assert.ErrorContains(t, err, "it must be from 1")
	}
}
