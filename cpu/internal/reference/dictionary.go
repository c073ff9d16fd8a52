package reference

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

func (f *filter) size() int { return len(f.Dictionary.Coefficients) }

func (f *filter) centre(i int) []float64 {
	n := len(f.shape.Taps)
	return f.Dictionary.Centres[i*n:][:n]
}

func (f *filter) full() bool { return f.size() >= f.shape.Centres }

func (f *filter) square() blas64.General {
	k := f.size()
	return blas64.General{Rows: k, Cols: k, Stride: max(k, 1), Data: f.Dictionary.Square}
}

// timesSquare sets dst to the dictionary's square matrix, or its transpose, times v.
func (f *filter) timesSquare(dst []float64, t blas.Transpose, v []float64) []float64 {
	dst = resize(dst, f.size())
	blas64.Gemv(t, 1, f.square(), vector(v), 0, vector(dst))
	return dst
}

// kernels sets dst[i] = k(cᵢ, x).
func (f *filter) kernels(dst, x []float64) []float64 {
	dst = resize(dst, f.size())
	for i := range dst {
		dst[i] = gaussian(squaredDistance(f.centre(i), x), f.wiring.Bandwidth)
	}
	return dst
}

// nearest returns the centre closest to x and its squared distance, or −1 if there is none.
func (f *filter) nearest(x []float64) (j int, d2 float64) {
	j = -1
	for i := range f.size() {
		if d := squaredDistance(f.centre(i), x); j < 0 || d < d2 {
			j, d2 = i, d
		}
	}
	return j, d2
}

// grow adds the centre x, with error e:
//
//	P = [[P + u vᵀ/r, −u/r], [−vᵀ/r, 1/r]];  a = [a − u e/r, e/r]
func (f *filter) grow(x, u, v []float64, r, e float64) {
	blas64.Ger(1/r, vector(u), vector(v), f.square())
	f.border(u, v, -1/r, 1/r)
	floats.AddScaled(f.Dictionary.Coefficients, -e/r, u)
	f.addCentre(x, e/r)
}

// border makes the square matrix A into [[A, factor · column], [factor · row, corner]].
func (f *filter) border(column, row []float64, factor, corner float64) {
	k := f.size()
	square := resize(f.Dictionary.Square, (k+1)*(k+1))
	for i := k - 1; i >= 0; i-- {
		copy(square[i*(k+1):], square[i*k:][:k])
		square[i*(k+1)+k] = factor * column[i]
	}
	floats.ScaleTo(square[k*(k+1):][:k], factor, row)
	square[k*(k+1)+k] = corner
	f.Dictionary.Square = square
}

func (f *filter) addCentre(x []float64, coefficient float64) {
	d := &f.Dictionary
	d.Centres = append(d.Centres, x...)
	d.Coefficients = append(d.Coefficients, coefficient)
}

func squaredDistance(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += (v - b[i]) * (v - b[i])
	}
	return sum
}

// resize keeps the values that v has.
func resize(v []float64, n int) []float64 { return slices.Grow(v, max(n-len(v), 0))[:n] }
