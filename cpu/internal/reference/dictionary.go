package reference

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

func (f *filter) size() int { return len(f.Dictionary.Coefficients) }

func (f *filter) centre(i int) []float64 {
	n := f.shape.Inputs()
	return f.Dictionary.Centres[i*n:][:n]
}

func (f *filter) inverse() blas64.General {
	k := f.size()
	return blas64.General{Rows: k, Cols: k, Stride: max(k, 1), Data: f.Dictionary.Inverse}
}

// timesInverse sets dst to the inverse, or its transpose, times v.
func (f *filter) timesInverse(dst []float64, t blas.Transpose, v []float64) []float64 {
	dst = resize(dst, f.size())
	blas64.Gemv(t, 1, f.inverse(), vector(v), 0, vector(dst))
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
	d, k := &f.Dictionary, f.size()
	blas64.Ger(1/r, vector(u), vector(v), f.inverse())
	d.Inverse = resize(d.Inverse, (k+1)*(k+1))
	for i := k - 1; i >= 0; i-- {
		copy(d.Inverse[i*(k+1):], d.Inverse[i*k:][:k])
		d.Inverse[i*(k+1)+k] = -u[i] / r
	}
	floats.ScaleTo(d.Inverse[k*(k+1):][:k], -1/r, v)
	d.Inverse[k*(k+1)+k] = 1 / r

	floats.AddScaled(d.Coefficients, -e/r, u)
	d.Coefficients = append(d.Coefficients, e/r)
	d.Centres = append(d.Centres, x...)
}

func squaredDistance(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += (v - b[i]) * (v - b[i])
	}
	return sum
}

// resize keeps the values that v has.
func resize(v []float64, n int) []float64 { return slices.Grow(v, max(n-len(v), 0))[:n] }
