package robust

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASizeRecursOnceThreeBlocksReachIt(t *testing.T) {
	var s Scale
	assert.Zero(t, s.Recurring())
	for _, size := range []float64{1, 1, 50, 1, 1, 40, 1} {
		s.Add(size)
	}
	assert.Equal(t, 1.0, s.Recurring())
	s.Add(30)
	assert.Equal(t, 30.0, s.Recurring())
	assert.Equal(t, 1.0, s.Usual())
	for range ScaleBlocks {
		s.Add(2)
	}
	assert.Equal(t, 2.0, s.Recurring(), "old blocks are forgotten")
}

func TestCholeskySolvesFullAndBandedSystems(t *testing.T) {
	want := []float64{1, -2, 3, 0.5, 4, -1}
	for _, width := range []int{0, 2, 10} {
		entry := func(i, j int) float64 {
			if distance := max(i-j, j-i); distance <= width {
				return math.Pow(0.4, float64(distance))
			}
			return 0
		}
		b := make([]float64, len(want))
		for i := range b {
			for j, x := range want {
				b[i] += entry(i, j) * x
			}
		}
		explained := Dot(b, want)
		var c Cholesky
		c.Factorise(len(b), width, entry)
		assert.InDelta(t, explained, c.Solve(b), 1e-12)
		assert.InDeltaSlice(t, want, b, 1e-12)
	}
}

func TestASingularSystemHasAFiniteSolution(t *testing.T) {
	var c Cholesky
	c.Factorise(2, 1, func(_, _ int) float64 { return 1 })
	b := []float64{3, 3}
	c.Solve(b)
	assert.InDelta(t, 3, b[0]+b[1], 1e-9)
}
