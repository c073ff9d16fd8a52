package lanes

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

func largeShape(features int) backend.Shape {
	return backend.Shape{Rule: backend.Cauchy, Cosines: features, Taps: backend.OwnPast(3, 1), Horizon: 1, Limit: 1e4}
}

func TestBandsHaveEachRowOnce(t *testing.T) {
	for features := mostAcross + 1; features <= backend.MaxMatrixFeatures; features++ {
		g := layout.NewGeometry(largeShape(features), layout.Strip)
		down, _ := g.ListBands()
		row := 0
		for band := range slices.Chunk(down, 4) {
			start, _ := g.Element(row, 0)
			require.Equal(t, []int{g.Matrix + start, row}, band[:2])
			require.Greater(t, band[2], row)
			row = band[2]
		}
		require.Equal(t, g.Padded, row)
	}
}

// An export makes a pass of its own, so that each later row takes the bands in the other order.
func TestTheOrderOfTheBandsChangesNoBit(t *testing.T) {
	const rows = 12
	shape := largeShape(700)
	require.Equal(t, 3, layout.NewGeometry(shape, layout.Strip).Bands)
	spec := backend.Spec{
		Channels: 1, Shapes: []backend.Shape{shape}, Maps: []backend.FeatureMap{backend.NewFeatureMap(shape, 0, 2)},
		Filters: []backend.Filter{{Params: backend.Params{Forget: 0.99, Gamma: 0.5, Ridge: 1e-3, Threshold: 3}}},
	}
	run := func(set InstructionSet, exports bool) backend.State {
		s, st := New(&spec, backend.Section{Shape: shape, Filters: []int{0}}, set, 1), shape.NewState(true)
		rng := rand.New(rand.NewPCG(1, 1))
		for row := range rows {
			s.Step(0, 0, &backend.Block{Rows: 1, In: []float32{float32(rng.NormFloat64())}, Out: make([]float32, 1)})
			if exports && row == 0 || row == rows-1 {
				s.Export(0, &st)
			}
		}
		require.NotZero(t, st.W[0])
		return st
	}
	sets := vectorSets()
	for _, set := range sets {
		want, got := run(sets[0], false), run(set, true)
		require.Equal(t, want.W, got.W, set.Name)
		require.True(t, slices.Equal(want.Matrix, got.Matrix), set.Name)
	}
}
