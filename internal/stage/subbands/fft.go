package subbands

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

// realFFT transforms n samples to n/2+1 bins and back, which multiplies them by n. It is given the slices to fill.
type realFFT interface {
	Coefficients(bins []complex128, samples []float64) []complex128
	Sequence(samples []float64, bins []complex128) []float64
}

func newFFT(n int) realFFT {
	if n != powerOfTwoUpTo(n) {
		return fourier.NewFFT(n)
	}
	f := &packedFFT{packed: make([]complex128, n/2), turns: make([]complex128, n/2)}
	for k := range f.turns {
		f.turns[k] = -1i * cmplx.Rect(1, -2*math.Pi*float64(k)/float64(n))
	}
	return f
}

// packedFFT takes the even and odd samples as the two parts of half as many complex ones. For a power of two, gonum
// transforms those in half the time that it takes over the real ones.
type packedFFT struct {
	packed []complex128
	// turns has −i exp(−2πik/n), which moves bin k of the odd samples to its place.
	turns []complex128
}

func (f *packedFFT) Coefficients(bins []complex128, samples []float64) []complex128 {
	z, half := f.packed, len(f.packed)
	for i := range z {
		z[i] = complex(samples[2*i], samples[2*i+1])
	}
	fourier.CoefficientsRadix2(z)
	bins[0], bins[half] = complex(real(z[0])+imag(z[0]), 0), complex(real(z[0])-imag(z[0]), 0)
	for k := 1; k < half; k++ {
		mirror := cmplx.Conj(z[half-k])
		bins[k] = scaled(z[k]+mirror+f.turns[k]*(z[k]-mirror), 0.5)
	}
	return bins
}

func (f *packedFFT) Sequence(samples []float64, bins []complex128) []float64 {
	z, half := f.packed, len(f.packed)
	first, last := real(bins[0]), real(bins[half])
	z[0] = complex(first+last, first-last)
	for k := 1; k < half; k++ {
		mirror := cmplx.Conj(bins[half-k])
		z[k] = bins[k] + mirror + cmplx.Conj(f.turns[k])*(bins[k]-mirror)
	}
	for i, v := range fourier.SequenceRadix2(z) {
		samples[2*i], samples[2*i+1] = real(v), imag(v)
	}
	return samples
}
