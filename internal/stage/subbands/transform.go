package subbands

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// transform takes a segment to its bins and back. White noise has the same power in a bin as in a sample.
type transform struct {
	fft realFFT
	// window is Hamming's, with squares that add up to 1. Segments go through it on the way in and again on the way out.
	window []float64
	// samples and bins are the two sides of the latest transform.
	samples []float64
	bins    []complex128
}

func newTransform(p Path) *transform {
	n := p.segment()
	window := make([]float64, n)
	for i := range window {
		window[i] = 0.54 - 0.46*math.Cos(2*math.Pi*(float64(i)+0.5)/float64(n))
	}
	floats.Scale(1/floats.Norm(window, 2), window)
	return &transform{
		fft: newFFT(n), window: window,
		samples: make([]float64, n), bins: make([]complex128, p.bins()),
	}
}

// analyse sets the bins from a segment less a level, at which missing samples are taken to be. It returns their mean power.
func (t *transform) analyse(segment []float32, level float64) (power float64) {
	for i, v := range segment {
		t.samples[i] = 0
		if present(v) {
			t.samples[i] = (float64(v) - level) * t.window[i]
		}
	}
	t.fft.Coefficients(t.bins, t.samples)
	return floats.Dot(t.samples, t.samples)
}

// synthesise returns the segment that the bins stand for, as it was once through the window.
func (t *transform) synthesise() []float64 {
	floats.Scale(1/float64(len(t.samples)), t.fft.Sequence(t.samples, t.bins))
	return t.samples
}

var missing = float32(math.NaN())

func present(v float32) bool { return v-v == 0 }
