package subbands

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/rffbank/rffbank/internal/synth"
)

func TestThePackedTransformIsThePlainOne(t *testing.T) {
	for _, n := range []int{128, 512, mostStretch} {
		samples, plain := synth.Noise{Sigma: 1}.Series(n, 1), fourier.NewFFT(n)
		bins := newFFT(n).Coefficients(make([]complex128, n/2+1), samples)
		assert.True(t, cmplxs.EqualApprox(plain.Coefficients(nil, samples), bins, 1e-7), n)
		// A filter's prediction need not be real in the first and last bins.
		bins[0], bins[n/2] = 1+2i, 3-4i
		assert.InDeltaSlice(t, plain.Sequence(nil, bins), newFFT(n).Sequence(make([]float64, n), bins), 1e-9*float64(n), n)
	}
}
