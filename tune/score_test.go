package tune

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// twoErrors returns errors whose second set is 1 dB below the first.
func twoErrors() (worse, better []float32) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		e := float32(rng.NormFloat64())
		worse, better = append(worse, e), append(better, 0.891*e)
	}
	return worse, better
}

func TestJudgeGivesTheRatioOfSquaredErrors(t *testing.T) {
	worse, better := twoErrors()
	v := newEntry(point{}, worse).judge(better)
	assert.InDelta(t, 1, v.gain, 0.01)
	assert.InDelta(t, 1, v.sure, 0.01)
	assert.Equal(t, verdict{}, newEntry(point{}, worse).judge(worse))
}

func TestImpulsesDoNotPickTheWinner(t *testing.T) {
	worse, better := twoErrors()
	for i := 0; i < len(worse); i += 200 {
		// By plain squared error, being 0.5 nearer to each of these would win.
		worse[i], better[i] = 1e4, 1e4+0.5
	}
	assert.Greater(t, newEntry(point{}, worse).judge(better).sure, 0.5)
	assert.Less(t, newEntry(point{}, better).judge(worse).gain, -0.5)
}

func TestEventsThatOneForeseesCountInFull(t *testing.T) {
	foresees, misses := twoErrors()
	for i := 0; i < len(misses); i += 200 {
		foresees[i], misses[i] = 20, 60
	}
	// 10 log₁₀((0.794·3980 + 20·60²) / (3980 + 20·20²))
	assert.InDelta(t, 7.97, newEntry(point{}, misses).judge(foresees).gain, 0.1)
}

func TestOneLuckyEventIsNotSure(t *testing.T) {
	holder, _ := twoErrors()
	lucky := slices.Clone(holder)
	holder[100] = 20
	v := newEntry(point{}, holder).judge(lucky)
	assert.Greater(t, v.gain, 0.3)
	assert.Less(t, v.sure, 0.05)
}

func TestExactPredictionsGiveFiniteVerdicts(t *testing.T) {
	some, _ := twoErrors()
	none := make([]float32, len(some))
	assert.Equal(t, verdict{}, newEntry(point{}, none).judge(none))
	assert.InDelta(t, 120, newEntry(point{}, some).judge(none).gain, 0.1)
	assert.InDelta(t, -120, newEntry(point{}, none).judge(some).gain, 0.1)
}
