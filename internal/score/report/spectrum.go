package report

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/score/summary"
)

// A spectrum is a weighted sum of periodograms (Welch's method), without the bin at 0 Hz.
type spectrum struct {
	power  []float64
	weight float64
}

func newSpectrum(segment int) spectrum { return spectrum{power: make([]float64, segment/2)} }

// decibels returns the one-sided power density for a sample rate.
func (s spectrum) decibels(rate float64) []float64 {
	db := make([]float64, len(s.power))
	for i, p := range s.power {
		db[i] = 10 * (math.Log10(2*p/s.weight) - math.Log10(rate))
	}
	return db
}

// isAnalysed picks 8 segments each time the run doubles in length, so that transforms cost
// a long run next to nothing.
func isAnalysed(segment int) bool {
	stride := 1 << max(bits.Len(uint(segment))-4, 0)
	return segment%stride == 0
}

type analyser struct {
	fft          *fourier.FFT
	taper        []float64
	samples      []float64
	coefficients []complex128
}

func newAnalyser(segment int) *analyser {
	return &analyser{fft: fourier.NewFFT(segment), samples: make([]float64, segment), coefficients: make([]complex128, segment/2+1)}
}

// add adds the periodogram of up to a segment of samples that end at a row. Later rows weigh more,
// so that the spectrum shows what the filter has learned, not how it started.
func (a *analyser) add(s *spectrum, samples []float32, row int) {
	clear(a.samples)
	held := a.samples[:len(samples)]
	if !holdOverGaps(held, samples) {
		return
	}
	floats.AddConst(-floats.Sum(held)/float64(len(held)), held)
	if len(a.taper) != len(held) {
		a.taper = hann(len(held))
	}
	floats.Mul(held, a.taper)
	weight := float64(row) * float64(row)
	s.weight += weight
	for i, c := range a.fft.Coefficients(a.coefficients, a.samples)[1:] {
		s.power[i] += weight * (real(c)*real(c) + imag(c)*imag(c))
	}
}

// hann returns a Hann window of unit energy. Unlike gonum's, it is defined for one or two samples.
func hann(n int) []float64 {
	taper := make([]float64, n)
	for i := range taper {
		taper[i] = 1 - math.Cos(2*math.Pi*(float64(i)+0.5)/float64(n))
	}
	floats.Scale(1/floats.Norm(taper, 2), taper)
	return taper
}

// holdOverGaps copies samples to dst with each missing one replaced by its neighbour,
// and reports whether any was present.
func holdOverGaps(dst []float64, samples []float32) bool {
	present := false
	for i, v := range samples {
		switch {
		case summary.Finite(v) && !present:
			present = true
			for j := range i + 1 {
				dst[j] = float64(v)
			}
		case summary.Finite(v):
			dst[i] = float64(v)
		case present:
			dst[i] = dst[i-1]
		}
	}
	return present
}
