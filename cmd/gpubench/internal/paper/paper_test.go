package paper

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/synth"
)

// The short form keeps all 50 runs of the filters with random features, and so holds them to the published
// figures as closely as the full form. The dictionaries, which take nearly all the time, have fewer.
func shortForm(a bank.Algorithm) Options {
	o := Options{Runs: 50, Runtime: bank.Runtime{Backend: bank.CPU}, Progress: func(string) {}}
	if _, ok := dictionaryRules[a]; ok {
		o.Runs = 8
	}
	return o
}

func TestTablesAgreeWithThePaper(t *testing.T) {
	for _, c := range comparisons()[:3] {
		for _, e := range c.entries {
			algorithm := e.settings.Algorithm
			t.Run("table "+c.table+" "+string(algorithm), func(t *testing.T) {
				t.Parallel()
				got, err := trial{problem: c.problem, settings: []bank.Settings{e.settings}}.run(t.Context(), shortForm(algorithm))
				require.NoError(t, err)
				// The first phase of Table 5, as printed, is not the one that was published.
				last := len(c.problem.phases) - 1
				switch mse := got.scores[0].mean[last]; {
				case e.published.MSE == nil:
					assert.Greater(t, mse, -15.0, "squared error should fail under the impulses")
				case algorithm == bank.RFFCCG:
					assert.InDelta(t, e.published.MSE[last], mse, 1)
				default:
					assert.InDelta(t, e.published.MSE[last], mse, 1.5)
				}
				assert.InEpsilon(t, e.published.Size, got.size, 0.15)
			})
		}
	}
}

func TestSweepsHaveThePublishedShape(t *testing.T) {
	o := shortForm(bank.RFFCCG)
	o.Runs = 16
	s, _, err := sweep(t.Context(), o)
	require.NoError(t, err)
	assert.InDelta(t, publishedGamma, s.BestGamma, 0.21)
	for _, end := range []GammaPoint{s.Gammas[0], s.Gammas[len(s.Gammas)-1]} {
		assert.Greater(t, end.MSE, s.Gammas[2].MSE+2, "γ = %g", end.Gamma)
	}
	assert.Greater(t, s.Features[0].MSE, s.Features[len(s.Features)-1].MSE+20)
	assert.InDelta(t, publishedKnee, s.Knee, 30)
}

func TestKneeIsTheLeastSizeNearTheBest(t *testing.T) {
	assert.Equal(t, 30, knee([]FeaturePoint{{10, -20, 0}, {20, -29.4, 0}, {30, -29.6, 0}, {40, -30, 0}, {50, -29.9, 0}}))
}

func TestNoiseReachesOnlyTheTrainingTargets(t *testing.T) {
	p := systems(200, synth.Stationary, synth.AfterSwitch)
	noise := synth.PaperNoise.Series(2*trainRows, 1)
	train, test, truth := p.blocks(1, [][]float64{noise})
	u := p.phases[1]
	assert.Equal(t, []float32{float32(u[5]), float32(u[6]), float32(u[7] + noise[trainRows+5])}, train[15:18])
	assert.Equal(t, []float32{float32(u[trainRows]), float32(u[trainRows+1])}, test[:2])
	assert.True(t, math.IsNaN(float64(test[2])), "a filter must not see the test's answers")
	assert.Equal(t, u[trainRows+2:], truth)
}

func TestTestingDoesNotDisturbTraining(t *testing.T) {
	var scores [2]score
	for i, curves := range []bool{false, true} {
		got, err := trial{mackeyGlass(), []bank.Settings{rffccg(20, publishedGamma)}, curves}.run(t.Context(), shortForm(bank.RFFCCG))
		require.NoError(t, err)
		scores[i] = got.scores[0]
	}
	assert.Equal(t, scores[0].mean, scores[1].mean)
	assert.Len(t, scores[1].curve, trainRows/testEvery)
}

func TestStatesGrowAsTable2Says(t *testing.T) {
	costs, err := measureCosts(t.Context(), []int{200, 400})
	require.NoError(t, err)
	growth := map[bank.Algorithm]float64{bank.KLMS: 2, bank.KRLS: 4, bank.KRMC: 4, bank.KCG: 4, bank.RFFCCG: 1}
	require.Len(t, costs, len(growth))
	for _, c := range costs {
		assert.InEpsilon(t, growth[c.Algorithm], float64(c.Points[1].Bytes)/float64(c.Points[0].Bytes), 0.1, c.Algorithm)
	}
}
