package reference

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

var missing = float32(math.NaN())

// follower returns an own-past filter with zero weights, which predicts its newest lag.
func follower(threshold float64) *filter {
	shape := backend.Shape{Rule: backend.Cauchy, Linear: true, Taps: backend.OwnPast(2, 1), Horizon: 1, Change: true, Limit: 1e4}
	params := backend.Params{Forget: 0.9, Gamma: 0.3, Ridge: 1e-5, Threshold: threshold}
	return newFilter(shape, backend.Filter{Params: params}, backend.FeatureMap{})
}

// feed steps a frozen filter whose first channel gets the samples, and returns each new head of its delay line.
func (f *filter) feed(samples ...float32) (heads []float64) {
	for _, v := range samples {
		f.step([]float32{v, 0}, backend.Frozen)
		heads = append(heads, f.Sources[len(f.Sources)-1].Line[0])
	}
	return heads
}

func TestOrdinarySampleEntersTheLineInCalibratedUnits(t *testing.T) {
	f := follower(6)
	f.target().Calibration = backend.Calibration{Centre: 100, Scale: 4}
	f.target().Line[0] = 1
	r := f.step([]float32{112}, backend.Frozen)
	assert.EqualValues(t, 104, r.out)
	assert.EqualValues(t, 4, r.deviation)
	assert.Zero(t, r.score)
	assert.Equal(t, []float64{3, 1}, f.target().Line)
	assert.InDelta(t, 0.995+0.005*2*2, f.target().Variance, exact)
}

func TestImpulseIsReplaced(t *testing.T) {
	f := follower(6)
	f.target().Line[0] = 1
	r := f.step([]float32{-71}, backend.Frozen)
	// e = −72 and L = 6, so the line gets 1 − 36/72, and the gauge counts the error as L/2.
	assert.Equal(t, []float64{0.5, 1}, f.target().Line)
	assert.EqualValues(t, 72, r.score)
	assert.InDelta(t, 0.995+0.005*9, f.target().Variance, exact)
}

func TestRepairStartsBeyondTheThreshold(t *testing.T) {
	assert.Equal(t, []float64{6}, follower(6).feed(6))
	assert.Equal(t, []float64{4.5}, follower(6).feed(8))
	assert.Equal(t, []float64{1000}, follower(math.Inf(1)).feed(1000))
}

func TestFourthOutlierInARowIsBelieved(t *testing.T) {
	f := follower(6)
	heads := f.feed(100, 100, 100, 100, 100, 1000)
	assert.InDelta(t, 0.36, heads[0], exact)
	assert.Less(t, heads[2], 2.0)
	assert.Equal(t, []float64{100, 100}, heads[3:5])
	assert.Less(t, heads[5], 101.0, "an ordinary sample ends the run")
}

func TestThreeMildOutliersLeaveRoomForOneGrossOne(t *testing.T) {
	heads := follower(1).feed(2, -2, 2, 500, 500)
	assert.Less(t, heads[3], 2.0)
	assert.Equal(t, 500.0, heads[4])
	assert.Equal(t, -2.0, follower(1).feed(2, -2, 2, -2)[3])
}

func TestAfterALongGapOnlyAGrossOutlierIsRepaired(t *testing.T) {
	gap := slices.Repeat([]float32{missing}, 5)
	assert.Equal(t, 4.0, follower(1).feed(append(gap, 4)...)[5])
	assert.Equal(t, []float64{0.2, 5}, follower(1).feed(append(gap, 5, 5)...)[5:])
}

func TestGapLeavesASpentRunSpent(t *testing.T) {
	assert.Equal(t, 100.0, follower(6).feed(100, 100, 100, missing, 100)[4])
}

func TestErrorGaugeHasAFloor(t *testing.T) {
	f := follower(6)
	f.feed(make([]float32, 3000)...)
	assert.Equal(t, 1e-6, f.target().Variance)
}

func TestGapTeachesNothingAndDecaysNothing(t *testing.T) {
	for _, gap := range []float32{missing, float32(math.Inf(1)), float32(math.Inf(-1))} {
		f := follower(6)
		for _, v := range []float32{1, 0.5, -1, 0.25} {
			f.step([]float32{v}, backend.Learning)
		}
		model := func() []float64 {
			return slices.Concat(f.Matrix, f.W, f.S, f.P, []float64{f.Delta, f.target().Variance})
		}
		before := model()
		r := f.step([]float32{gap}, backend.Learning)
		assert.Equal(t, before, model())
		assert.Equal(t, r.out, float32(f.target().Line[0]), "the line gets the prediction")
		assert.Zero(t, r.score)
	}
}

func TestLongGapStaysNearTheLastSample(t *testing.T) {
	f := follower(6)
	f.feed(1)
	// The constant term now adds 1.5 at every step.
	f.W[2] = 1.5
	assert.Equal(t, []float64{2.5, 4, 5, 5, 1}, f.feed(missing, missing, missing, missing, 1))
}

func TestInputHoldsThroughGapsAndSpikes(t *testing.T) {
	heads := func(samples ...float32) []float64 {
		return planar(backend.LMS, backend.Params{Threshold: 6}).feed(samples...)
	}
	assert.Equal(t, []float64{2, 2, 3, 3, 1}, heads(2, missing, 3, 50, 1))
	assert.Equal(t, []float64{0, 0, 0, 50}, heads(50, 50, 50, 50), "a lasting jump")
	assert.Equal(t, []float64{0, 0, 0, 0, 50}, heads(missing, missing, missing, 50, 50), "a jump after a long gap")
}
