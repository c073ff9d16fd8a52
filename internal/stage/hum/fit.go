package hum

import (
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/mat"
)

// leastPenalty keeps the equations well posed where a segment is mostly gap, however strong the hum.
const leastPenalty = 1e-7

// fit returns the hum in a segment of measured amplitudes z with weights w, which are both fft.Len() long.
// It is the sum a of the band's sinusoids, with coefficients c, that minimises
//
//	mean(w |z − a|²) + Σ |c|² kept²/(1 − kept²)
//
// That is Wiener's estimate, which bridges gaps and impulses. It would leave a bin kept² of its amplitude, and so dig a hole
// in the floor. Each c is therefore divided by 1 + kept.
func (b *band) fit(fft *fourier.CmplxFFT, z []complex128, w []float64) []complex128 {
	n, size := len(z), len(b.bins)
	weighted, weights := make([]complex128, n), make([]complex128, n)
	for i := range z {
		weighted[i], weights[i] = scaled(z[i], w[i]/float64(n)), complex(w[i]/float64(n), 0)
	}
	fft.Coefficients(weighted, weighted)
	fft.Coefficients(weights, weights)

	// The normal equations, with the real parts first and then the imaginary ones.
	matrix, right := mat.NewSymDense(2*size, nil), mat.NewVecDense(2*size, nil)
	for i, bin := range b.bins {
		for j, other := range b.bins {
			overlap := weights[wrap(bin-other, n)]
			if i == j {
				overlap += complex(max(1/(1/(b.kept[i]*b.kept[i])-1), leastPenalty), 0)
			}
			matrix.SetSym(i, j, real(overlap))
			matrix.SetSym(size+i, size+j, real(overlap))
			matrix.SetSym(size+i, j, imag(overlap))
		}
		right.SetVec(i, real(weighted[wrap(bin, n)]))
		right.SetVec(size+i, imag(weighted[wrap(bin, n)]))
	}
	hum := make([]complex128, n)
	var factor mat.Cholesky
	if !factor.Factorize(matrix) || factor.SolveVecTo(right, right) != nil {
		return hum
	}
	for i, bin := range b.bins {
		hum[wrap(bin, n)] = scaled(complex(right.AtVec(i), right.AtVec(size+i)), 1/(1+b.kept[i]))
	}
	return fft.Sequence(hum, hum)
}
