package baseline

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/synth"
)

func TestPredictReachesTheInnovationInAnyUnits(t *testing.T) {
	signal := synth.Noise{Sigma: 1}.Series(6000, 1)
	for i := 2; i < len(signal); i++ {
		signal[i] += 1.6*signal[i-1] - 0.8*signal[i-2] + 3
	}
	for _, unit := range []float64{1e-15, 1, 1e30} {
		scaled := floats.ScaleTo(make([]float64, len(signal)), unit, signal)
		got := RLS{Lags: 2, Forget: 0.999}.Predict(scaled)
		assert.InDelta(t, 20*math.Log10(unit), ErrorDB(got[1000:], scaled[1000:]), 0.2)
	}
}

func TestIdentifyFollowsAChangeAcrossGaps(t *testing.T) {
	a, b := synth.Noise{Sigma: 1}.Series(3000, 1), synth.Noise{Sigma: 1}.Series(3000, 2)
	target := make([]float64, len(a))
	for i := 1; i < len(a); i++ {
		target[i] = math.Copysign(2, float64(i-1000))*a[i] - b[i-1] + 7
	}
	gappy := synth.Damage{Gaps: 0.05}.Apply(target, 1)
	assert.Less(t, ErrorDB(RLS{Lags: 2, Forget: 0.98}.Identify(gappy, a, b)[2000:], target[2000:]), -100.0)
	assert.Greater(t, ErrorDB(RLS{Lags: 2, Forget: 1}.Identify(gappy, a, b)[2000:], target[2000:]), 0.0)
}

func TestRLSStaysFiniteOnAFlatSignal(t *testing.T) {
	flat := make([]float64, 20_000)
	floats.AddConst(5, flat)
	assert.InDeltaSlice(t, flat, RLS{Lags: 4, Forget: 0.9}.Predict(flat), 1e-9)
}

func TestHampel(t *testing.T) {
	nan, filter := math.NaN(), Hampel{HalfWidth: 2, Threshold: 3}
	assert.Equal(t, []float64{1, 2, 3, 5, 5, 6, 7, 8, 9, 10}, filter.Clean([]float64{1, 2, 3, 99, 5, 6, 7, nan, 9, 10}))
	step := []float64{0, 0, 0, 0, 9, 9, 9, 9}
	assert.Equal(t, step, filter.Clean(step))
	assert.True(t, math.IsNaN(filter.Clean([]float64{nan})[0]))
}

func TestErrorDB(t *testing.T) {
	assert.InDelta(t, 20, ErrorDB([]float64{10, 5, -10}, []float64{0, math.NaN(), 0}), 1e-12)
	assert.True(t, math.IsNaN(ErrorDB([]float64{math.NaN()}, []float64{0})))
}
