package robust

import (
	"math"
	"slices"
)

// Dot returns Σ a[i] b[i] over a. Four sums keep the processor from waiting on one.
func Dot(a, b []float64) float64 {
	b = b[:len(a)]
	var s0, s1, s2, s3 float64
	i := 0
	for ; i+4 <= len(a); i += 4 {
		x, y := a[i:i+4:i+4], b[i:i+4:i+4]
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for ; i < len(a); i++ {
		s0 += a[i] * b[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// Cholesky solves Q x = b by the factors Q = L Lᵀ, for a small or banded Q with a positive diagonal.
// Unlike gonum's, it never fails on a Q that is nearly singular, and allocates nothing once warm.
type Cholesky struct {
	// width is the number of entries of L left of the diagonal.
	width int
	// factor has width+1 values for each row, ending on the diagonal.
	factor []float64
}

// leastPivot is the share of its diagonal entry below which rounding may not take a pivot.
const leastPivot = 1e-12

// Factorise takes a Q of n rows, which is 0 beyond width places from its diagonal. entry(i, j) is asked for j ≤ i.
func (c *Cholesky) Factorise(n, width int, entry func(i, j int) float64) {
	c.width = max(min(width, n-1), 0)
	size := n * (c.width + 1)
	c.factor = slices.Grow(c.factor[:0], size)[:size]
	for i := range n {
		row, first := c.row(i)
		for j := first; j < i; j++ {
			above, start := c.row(j)
			row[j-first] = (entry(i, j) - Dot(row[:j-first], above[first-start:])) / above[j-start]
		}
		diagonal := entry(i, i)
		row[i-first] = math.Sqrt(max(diagonal-Dot(row[:i-first], row), leastPivot*diagonal))
	}
}

// row returns row i of L from its first entry in the band to the diagonal, and that entry's column.
func (c *Cholesky) row(i int) (entries []float64, first int) {
	first = max(i-c.width, 0)
	end := (i + 1) * (c.width + 1)
	return c.factor[end-(i-first)-1 : end], first
}

// Forward replaces b with L⁻¹b, and returns bᵀQ⁻¹b, which is the square of its length.
func (c *Cholesky) Forward(b []float64) float64 {
	for i := range b {
		row, first := c.row(i)
		b[i] = (b[i] - Dot(row[:i-first], b[first:])) / row[i-first]
	}
	return Dot(b, b)
}

// Solve replaces b with Q⁻¹b, and returns bᵀQ⁻¹b.
func (c *Cholesky) Solve(b []float64) float64 {
	explained := c.Forward(b)
	for i := len(b) - 1; i >= 0; i-- {
		row, first := c.row(i)
		b[i] /= row[i-first]
		for j := first; j < i; j++ {
			b[j] -= row[j-first] * b[i]
		}
	}
	return explained
}
