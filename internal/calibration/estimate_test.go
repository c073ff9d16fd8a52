package calibration

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/backend"
)

func TestNthAgreesWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	edges := []float32{0, float32(math.Copysign(0, -1)), math.SmallestNonzeroFloat32, math.MaxFloat32, -math.MaxFloat32}
	for range 2000 {
		v, distinct := make([]float32, 1+rng.IntN(60)), 1+rng.IntN(40)
		for i := range v {
			if v[i] = float32(rng.IntN(distinct)); rng.IntN(4) == 0 {
				v[i] = edges[rng.IntN(len(edges))]
			}
		}
		sorted, k := slices.Sorted(slices.Values(v)), rng.IntN(len(v))
		require.Equal(t, sorted[k], nth(v, k))
		require.Equal(t, sorted[k], slices.Max(v[:k+1]))
		require.Equal(t, sorted[k], slices.Min(v[k:]))
	}
}

func TestUnitsIgnoreImpulses(t *testing.T) {
	v := make([]float32, 101)
	for i := range v {
		v[i] = float32(i)
	}
	v[0], v[100] = -1e30, 1e30
	assert.Equal(t, backend.Calibration{Centre: 50, Scale: float64(float32(90 / 3.29))}, estimate(v))
}

func TestRareEventsGiveAFlatChannelItsScale(t *testing.T) {
	v := slices.Repeat([]float32{7}, 100)
	assert.Equal(t, backend.Calibration{Centre: 7}, estimate(v))
	v[3], v[50] = 9, 3
	assert.Equal(t, backend.Calibration{Centre: 7, Scale: 3}, estimate(v))
}
