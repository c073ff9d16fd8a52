package reference

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// exact is the room that a few float64 operations on values near 1 need.
const exact = 1e-14

// planar returns a filter whose features are (0.6, 0.8) whatever its input.
func planar(rule backend.Rule, params backend.Params) *filter {
	shape := backend.Shape{Rule: rule, Cosines: 2, Taps: backend.FromInputs(1, 1), Horizon: 1, Limit: 1e15}
	return newFilter(shape, backend.Filter{Target: 1, Inputs: []int{0}, Params: params}, backend.FeatureMap{
		Freq:  []float64{0, 0},
		Phase: []float64{math.Acos(0.6) / (2 * math.Pi), math.Acos(0.8) / (2 * math.Pi)},
	})
}

// teach takes one step in float64, below the float32 blocks, and returns the prediction.
func (f *filter) teach(x []float64, d float64) float64 {
	y, _ := f.predict(x)
	f.learn(x, d, y)
	return y
}

func (f *filter) target() *backend.Source { return &f.Sources[backend.Target] }

var anyInput = []float64{0}

func TestFeaturesAreCosinesThenLinearTerms(t *testing.T) {
	shape := backend.Shape{Rule: backend.LMS, Cosines: 2, Linear: true, Taps: backend.OwnPast(4, 1), Horizon: 1}
	f := newFilter(shape, backend.Filter{}, backend.FeatureMap{
		Freq:  []float64{0.125, 0, 0, 0, 0, 0.25, 0, -0.125},
		Phase: []float64{0, 1.0 / 6},
	})
	f.mapFeatures([]float64{1, 2, 3, 4})
	// An eighth and a sixth of a turn, times √(2/2); then x/√4, and 1.
	assert.InDeltaSlice(t, []float64{math.Sqrt2 / 2, 0.5, 0.5, 1, 1.5, 2, 1}, f.z, exact)
}

func TestLMSStep(t *testing.T) {
	f := planar(backend.LMS, backend.Params{Rate: 0.1})
	copy(f.W, []float64{1, 0.5})
	assert.InDelta(t, 1, f.teach(anyInput, 3), exact)
	// e = 2, so w moves by 0.2 z.
	assert.InDeltaSlice(t, []float64{1.12, 0.66}, f.W, exact)
}

func TestCorrentropyStep(t *testing.T) {
	f := planar(backend.Correntropy, backend.Params{Rate: 0.1, Gamma: 2})
	copy(f.W, []float64{1, 0.5})
	f.teach(anyInput, 3)
	// The LMS step times exp(−2²/(2·2²)).
	want := []float64{1 + 0.12/math.SqrtE, 0.5 + 0.16/math.SqrtE}
	assert.InDeltaSlice(t, want, f.W, exact)

	f.teach(anyInput, 1e6)
	assert.InDeltaSlice(t, want, f.W, exact, "an outlier moves nothing")
}

func TestSquaredErrorSteps(t *testing.T) {
	f := planar(backend.Squared, backend.Params{Forget: 0.5})

	// With p = 0 the first step only sets R = z zᵀ and s = p = 2z.
	f.teach(anyInput, 2)
	assert.InDeltaSlice(t, []float64{0.36, 0.48, 0.64}, f.Matrix, exact)
	assert.Equal(t, []float64{0, 0}, f.W)
	assert.InDeltaSlice(t, []float64{1.2, 1.6}, f.P, exact)

	// R = 1.5 z zᵀ;  q = 3z;  α = 4/6;  s = z − 2z + 5z;  β = 4(4 − 2)/4;  p = 4z + 2·2z
	f.teach(anyInput, 5)
	assert.InDeltaSlice(t, []float64{0.54, 0.72, 0.96}, f.Matrix, exact)
	assert.InDeltaSlice(t, []float64{0.8, 3.2 / 3}, f.W, exact)
	assert.InDeltaSlice(t, []float64{2.4, 3.2}, f.S, exact)
	assert.InDeltaSlice(t, []float64{4.8, 6.4}, f.P, exact)
	assert.Zero(t, f.Delta)
}

func TestNonFiniteModelIsClearedAndCounted(t *testing.T) {
	f := planar(backend.Cauchy, backend.Params{Forget: 1, Gamma: 1, Threshold: math.Inf(1)})
	f.W[0] = math.NaN()
	assert.Zero(t, f.step([]float32{0, 1}, backend.Learning).out)
	assert.Equal(t, []float64{0, 0}, f.W)
	assert.Equal(t, []float64{0, 0, 0}, f.Matrix)
	assert.EqualValues(t, 1, f.Resets)
}

func TestHorizonForecastsFromNewLagsAndLearnsFromOld(t *testing.T) {
	shape := backend.Shape{Rule: backend.LMS, Linear: true, Taps: backend.OwnPast(1, 3), Horizon: 3, Limit: 1e4}
	f := newFilter(shape, backend.Filter{Params: backend.Params{Rate: 0.5, Threshold: math.Inf(1)}}, backend.FeatureMap{})
	copy(f.target().Line, []float64{5, 3, 2})
	copy(f.W, []float64{1, 0})
	copy(f.Forecasts, []float64{8, 9})
	assert.EqualValues(t, 9, f.step([]float32{4}, backend.Learning).out)
	assert.Equal(t, []float64{5, 8}, f.Forecasts)
	// z = (2, 1) and e = 4 − 2.
	assert.Equal(t, []float64{3, 1}, f.W)
	assert.Equal(t, []float64{4, 5, 3}, f.target().Line)
}

func TestTapsReadTheirOwnSourcesAndLags(t *testing.T) {
	taps := []backend.Tap{{Source: 0, Lag: 3}, {Source: 2, Lag: 0}, {Source: 0, Lag: 1}, {Source: 1, Lag: 2}}
	shape := backend.Shape{Rule: backend.LMS, Linear: true, Taps: taps, Horizon: 1, Limit: 1e4}
	wiring := backend.Filter{Target: 1, Inputs: []int{2, 0}, Params: backend.Params{Threshold: math.Inf(1)}}
	f := newFilter(shape, wiring, backend.FeatureMap{})
	for row := range 5 {
		f.step([]float32{float32(row), float32(10 + row), float32(20 + row)}, backend.Frozen)
	}
	assert.Equal(t, []float64{11, 4, 13, 22}, f.x)
}

func TestEachFinish(t *testing.T) {
	for finish, want := range map[backend.Finish][]float64{
		backend.Prediction: {0, 1, 3, 3},
		backend.Repaired:   {1, 3, 3, 3},
		backend.Residual:   {1, 2, math.NaN(), 97},
	} {
		f := follower(6)
		f.shape.Finish = finish
		var got []float64
		for _, v := range []float32{1, 3, missing, 100} {
			got = append(got, float64(f.step([]float32{v}, backend.Frozen).out))
		}
		assert.True(t, floats.Same(want, got), "finish %d gives %v", finish, got)
	}
}

func TestRunningAheadFeedsOnPredictions(t *testing.T) {
	f := follower(6)
	f.feed(1)
	// The constant term now adds 3 at every step.
	f.W[2] = 3
	for _, want := range []float32{4, 7, 10} {
		assert.Equal(t, want, f.step([]float32{-50}, backend.Ahead).out)
	}
}

func TestChangesConvertOrEmptyTheLine(t *testing.T) {
	units := backend.Calibration{Centre: 1, Scale: 2}
	for kind, want := range map[backend.ChangeKind]struct {
		line   []float64
		weight float64
	}{
		backend.Rescale: {[]float64{2, 1}, 7},
		backend.Relearn: {[]float64{2, 1}, 0},
		backend.Restart: {[]float64{0, 0}, 0},
	} {
		f := follower(6)
		f.feed(3, 5)
		f.W[0] = 7
		f.apply([]backend.Change{{Kind: kind, Units: units}}, 0)
		assert.Equal(t, want.line, f.target().Line)
		assert.Equal(t, want.line[0], f.Held)
		assert.Equal(t, want.weight, f.W[0])
		assert.Equal(t, units, f.target().Calibration)
	}
}
