package tune_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

func TestPeriodsAreFound(t *testing.T) {
	const n = 4000
	slow, walk := white(n, 1), white(n, 2)
	shape := white(288, 3)
	for i := range slow {
		slow[i] += 3*math.Sin(2*math.Pi*float64(i)/288) + shape[i%288] + float64(i)/500
		walk[i] += walk[max(i-1, 0)]
	}
	damaged := synth.Damage{Impulses: 0.005, Gaps: 0.01}.Apply(synth.HourlyLoad(n, 1), 1)
	for _, horizon := range []int{1, 24} {
		choices := search(t, bank.Config{Horizon: horizon}, quick, damaged, slow, walk, white(n, 4), slices.Repeat([]float64{1}, n))
		assert.Equal(t, bank.Periods{24, 168}, choices[0].Settings.Season)
		for i, want := range []int{24, 288, 0, 0, 0} {
			assert.Equal(t, want, choices[i].Settings.Season[0], "series %d at horizon %d", i, horizon)
		}
		assert.Greater(t, choices[0].Gain, 2.0)
	}
}

func TestAGivenSeasonOrFeedbackIsHeld(t *testing.T) {
	demand := synth.HourlyLoad(2000, 1)
	for _, horizon := range []int{1, 5} {
		c := bank.Config{Horizon: horizon, Settings: bank.Settings{Season: bank.Periods{12}}}
		assert.Equal(t, c.Season, search(t, c, quick, demand)[0].Settings.Season)
	}
	c := bank.Config{Filters: []bank.Filter{{Inputs: []int{1}}}, Settings: bank.Settings{Feedback: 40}}
	assert.Equal(t, 40, search(t, c, quick, demand, white(2000, 1))[0].Settings.Feedback)
}
