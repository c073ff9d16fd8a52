package seasons

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/internal/synth"
)

func noisy(rows int, seed uint64, shape func(row float64) float64) []float64 {
	series := synth.Noise{Sigma: 1}.Series(rows, seed)
	for row := range series {
		series[row] += shape(float64(row))
	}
	return series
}

func tone(size, period float64) func(float64) float64 {
	return func(row float64) float64 { return size * math.Sin(2*math.Pi*row/period) }
}

func TestSeasonsAreFound(t *testing.T) {
	for name, c := range map[string]struct {
		series       []float64
		likely, want []int
	}{
		"a day and a week, with damage":  {series: synth.Damage{Impulses: 0.005, Gaps: 0.02}.Apply(synth.HourlyLoad(1500, 1), 1), want: []int{24, 168}},
		"an odd period":                  {series: noisy(600, 1, tone(2, 17)), want: []int{17}},
		"the same, against the calendar": {series: noisy(600, 1, tone(2, 17)), likely: []int{24, 168}, want: []int{17}},
		"a strong harmonic":              {series: noisy(900, 2, func(row float64) float64 { return tone(2, 30)(row) + tone(6, 10)(row) }), want: []int{30}},
		"a slow season on a trend":       {series: noisy(2000, 3, func(row float64) float64 { return tone(5, 288)(row) + row }), want: []int{288}},
		"three years of months":          {series: noisy(36, 4, tone(5, 12)), likely: []int{12}, want: []int{12}},
		"too short":                      {series: []float64{1, 2, 1, 2}, likely: []int{2}},
		"constant":                       {series: make([]float64, 100), likely: []int{12}},
	} {
		assert.Equal(t, c.want, Find(c.series, c.likely), name)
	}
}

func TestNoiseAndRandomWalksSeldomHaveASeason(t *testing.T) {
	const trials = 100
	found := 0
	for seed := range uint64(trials) {
		series := synth.Noise{Sigma: 1}.Series(500, seed)
		for row := 1; seed%2 == 0 && row < len(series); row++ {
			series[row] += series[row-1]
		}
		found += len(Find(series, nil))
	}
	assert.Less(t, found, trials/10)
}
