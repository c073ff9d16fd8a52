package subbands

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

const (
	// A wander is the share of w² that a weight's variance gains in a row, of which a segment has two. The quick
	// filter follows a loudspeaker and a microphone whose clocks differ.
	steadyWander, quickWander = 0.0005, 0.012
	// steadyBins is how many of the lowest bins have a steady filter too. They reach 2 kHz, and hold most of a voice.
	steadyBins = 64
	// prior is the variance of a weight on one segment of a reference, in units where that is as loud as the microphone.
	prior = 0.1
	// fade is how fast the covariance fades, as a share of the wander. It bounds the doubt that a pause builds up.
	fade = 0.1
	// limit bounds a bin, as a multiple of its channel's scale.
	limit = 1e6
)

// spectrum is one segment's bins, in two rows of a backend's block.
type spectrum struct{ re, im []float32 }

func (s spectrum) at(bin int) complex128 { return complex(float64(s.re[bin]), float64(s.im[bin])) }

// set stores some bins times a factor.
func (s spectrum) set(bins []complex128, factor complex128) {
	for bin, v := range bins {
		v *= factor
		s.re[bin], s.im[bin] = scalar.Narrow(real(v)), scalar.Narrow(imag(v))
	}
}

func (s spectrum) setMissing() {
	for bin := range s.re {
		s.re[bin], s.im[bin] = missing, missing
	}
}

// spectra is the input or the output of a backend's block. Each segment has so many of them side by side.
//
// In the input, each reference x has two, which hold x and ix as backend.PairedTaps wants, and each microphone's
// follows. In the output, each microphone has one, whose bins are those of its steady filters and then its quick ones.
type spectra struct {
	values      []float32
	count, bins int
}

func newSpectra(segments, count, bins int) spectra {
	return spectra{make([]float32, 2*segments*count*bins), count, bins}
}

func (s spectra) at(segment, index int) spectrum {
	first := (2*segment*s.count + index) * s.bins
	return spectrum{s.values[first:][:s.bins], s.values[first+s.count*s.bins:][:s.bins]}
}

// first returns the rows of the first so many segments.
func (s spectra) first(segments int) []float32 { return s.values[:2*segments*s.count*s.bins] }

// spec lists the filters: for each microphone, the steady ones and then the quick ones, by bin.
func (p *Plan) spec() backend.Spec {
	bins, inputs := p.bins(), 2*len(p.References)
	shape := backend.Shape{
		Rule: backend.Kalman, Linear: true, Paired: true, Taps: backend.PairedTaps(len(p.References), p.depth()), Horizon: 1, Limit: limit,
	}
	spec := backend.Spec{Channels: (inputs + len(p.Microphones)) * bins, Shapes: []backend.Shape{shape}, Maps: []backend.FeatureMap{{}}}
	columns := make([][]int, bins)
	for bin := range columns {
		for input := range inputs {
			columns[bin] = append(columns[bin], input*bins+bin)
		}
	}
	add := func(microphone, count int, wander float64) {
		// A backend divides the taps by the root of their number, and the weights make up for that.
		params := backend.Params{Forget: 1 - fade*wander, Rate: wander, Ridge: prior * float64(len(shape.Taps)), Threshold: math.Inf(1)}
		for bin := range count {
			spec.Filters = append(spec.Filters, backend.Filter{Target: (inputs+microphone)*bins + bin, Inputs: columns[bin], Params: params})
		}
	}
	for microphone := range p.Microphones {
		add(microphone, steadyBins, steadyWander)
		add(microphone, bins, quickWander)
	}
	return spec
}

// filters counts those of one microphone.
func (p Path) filters() int { return steadyBins + p.bins() }

// filtersOf returns the first of a microphone's filters, and the one past its last.
func (p Path) filtersOf(microphone int) (from, to int) {
	return microphone * p.filters(), (microphone + 1) * p.filters()
}
