package calibration

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/engine/backend"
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
	assert.Equal(t, backend.Calibration{Centre: 50, Scale: float64(float32(90 / 3.29))}, (&estimator{samples: v}).estimate())
}

func TestRareEventsGiveAFlatChannelItsScale(t *testing.T) {
	v := slices.Repeat([]float32{7}, 100)
	assert.Equal(t, backend.Calibration{Centre: 7}, (&estimator{samples: v}).estimate())
	v[3], v[50] = 9, 3
	assert.Equal(t, backend.Calibration{Centre: 7, Scale: 3}, (&estimator{samples: v}).estimate())
}

func TestQuantilesAgreeWithSorting(t *testing.T) {
	rng, shares := rand.New(rand.NewPCG(2, 2)), [...]float64{0.05, 0.5, 0.95}
	var e estimator
	for range 2000 {
		v, size, levels := make([]float32, 1+rng.IntN(300)), math.Pow(10, 70*rng.Float64()-40), math.Pow(100, 3*rng.Float64())
		for i := range v {
			v[i] = float32(size * math.Round(levels*rng.NormFloat64()) / levels)
			if rng.IntN(20) == 0 {
				v[i] = float32(rng.IntN(3)-1) * math.MaxFloat32
			}
		}
		e.take(v, 1, 0)
		got := e.quantiles(shares)
		slices.Sort(v)
		for i, share := range shares {
			at := share * float64(len(v)-1)
			low, high := float64(v[int(at)]), float64(v[min(int(at)+1, len(v)-1)])
			require.Equal(t, low+(at-math.Floor(at))*(high-low), got[i])
		}
	}
}
