// Package scalar has the arithmetic on single numbers that backends and stages share, and that package math lacks.
package scalar

import "math"

// Lesser is min, but returns b if either is NaN. It branches, and so is faster where the same side nearly always wins.
func Lesser(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

// Greater is max in the same way.
func Greater(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

// Narrow rounds to the nearest finite float32. A NaN stays one.
func Narrow(v float64) float32 {
	if math.Abs(v) > math.MaxFloat32 {
		v = math.Copysign(math.MaxFloat32, v)
	}
	return float32(v)
}

// CeilDiv returns how many units it takes to hold n.
func CeilDiv(n, unit int) int { return (n + unit - 1) / unit }

// RoundUp returns the least multiple of a unit that holds n.
func RoundUp(n, unit int) int { return CeilDiv(n, unit) * unit }
