package reference

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// goldenCase is a run of an independent NumPy RFFCCG. Its angles are in radians.
type goldenCase struct {
	Name               string
	Lambda, Gamma, Rho float64
	Freq, X            [][]float64
	Phase, D, Y        []float64
	Before, After      goldenState
}

type goldenState struct {
	R       [][]float64
	W, S, P []float64
	Delta   float64
}

func (g goldenState) triangle() (packed []float64) {
	for i, row := range g.R {
		packed = append(packed, row[:i+1]...)
	}
	return packed
}

func (c goldenCase) filter() *filter {
	features := backend.FeatureMap{Freq: slices.Concat(c.Freq...), Phase: slices.Clone(c.Phase)}
	floats.Scale(1/(2*math.Pi), features.Freq)
	floats.Scale(1/(2*math.Pi), features.Phase)
	shape := backend.Shape{Rule: backend.Cauchy, Cosines: len(c.Phase), Taps: backend.OwnPast(len(c.X[0]), 1), Horizon: 1, Limit: 1e15}
	f := newFilter(shape, backend.Filter{Params: backend.Params{Forget: c.Lambda, Gamma: c.Gamma, Ridge: c.Rho}}, features)
	copy(f.Matrix, c.Before.triangle())
	copy(f.W, c.Before.W)
	copy(f.S, c.Before.S)
	copy(f.P, c.Before.P)
	f.Delta = c.Before.Delta
	return f
}

// assertClose allows each value a share of the largest wanted. A NaN fails.
func assertClose(t *testing.T, want, got []float64, share float64, name string) {
	t.Helper()
	require.Len(t, got, len(want), name)
	assert.InDeltaSlice(t, want, got, share*floats.Norm(want, math.Inf(1)), name)
}

func TestCauchyMatchesGoldenVectors(t *testing.T) {
	text, err := os.ReadFile("testdata/golden.json")
	require.NoError(t, err)
	var cases []goldenCase
	require.NoError(t, json.Unmarshal(text, &cases))
	require.Len(t, cases, 6)

	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			const share = 1e-11
			f := c.filter()
			var y []float64
			for k, x := range c.X {
				y = append(y, f.teach(x, c.D[k]))
			}
			assertClose(t, c.Y, y, share, "y")
			assertClose(t, c.After.triangle(), f.Matrix, share, "R")
			assertClose(t, c.After.W, f.W, share, "w")
			assertClose(t, c.After.S, f.S, share, "s")
			assertClose(t, c.After.P, f.P, share, "p")
			assertClose(t, []float64{c.After.Delta}, []float64{f.Delta}, share, "δ")
		})
	}
}
