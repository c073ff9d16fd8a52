package hum

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/bound"
)

const (
	// hopCycles of the mains lie between the middles of two segments. A segment's spectrum spans four hops, its fit
	// reads three, and two are used. The fourth lets a sum of sinusoids end otherwise than it began.
	hopCycles = 192
	// fewestSmoothedFrames, about two seconds, resolve a line from the floor beside it.
	fewestSmoothedFrames = 32
	// leastCoverage is the mean weight below which a segment is left out of the spectrum.
	leastCoverage = 0.25
	// fullWeight is that of a frame whose noise is still ordinary. All such frames count alike, as the spectrum assumes.
	fullWeight = 1.0 / 3
)

// A smoother removes one channel's hum with hindsight. The live channel measures each frame, and the smoother puts those
// amplitudes on one steady carrier. A first pass gathers their spectrum. Later ones fit the hum a segment at a time.
type smoother struct {
	d       *design
	live    *channel
	primed  channel // the live channel at the first row
	carrier float64 // the fundamental's frequency, in radians a sample
	hop     int     // frames
	length  int     // of the channel in rows, once surveyed
	// short says that it has too few frames to smooth, and is stepped as it would be live, but from a primed start.
	short   bool
	spectra []spectrum
	bands   []band // nil until the survey has ended

	// The pass in hand.
	taken int // rows
	bound bound.Passing

	// The stretch in hand, which lasts until the recording's next break.
	rows, written int
	phasor        complex128     // of the carrier, at the row to be written
	first         int            // the frame that the slices below start at
	weights       []float64      // by frame
	measured      [][]complex128 // by harmonic and frame
	fitted        [][]complex128
	middle        int // the frame at the middle of the next segment
	blanks        blanks
	blankRuns     [][2]int // the first row of each, and the one after its last
}

// newSmoother takes a channel that is primed, and the mains frequency that it found.
func newSmoother(d *design, live *channel, carrier float64) *smoother {
	cycles := d.frequency / (2 * math.Pi) * float64(d.frameRows)
	s := &smoother{d: d, live: live, primed: live.clone(), carrier: carrier, hop: max(1, int(math.Round(hopCycles/cycles)))}
	s.spectra = make([]spectrum, len(d.orders))
	return s
}

// rewind starts a pass.
func (s *smoother) rewind() {
	*s.live = s.primed.clone()
	s.watch(func(k int) bool { return s.bands == nil || len(s.bands[k].bins) > 0 })
	s.live.startFrame(s.d)
	s.taken, s.bound = 0, s.primed.bound
	s.startStretch()
}

// watch says which harmonics the live channel is to measure in every frame.
func (s *smoother) watch(wanted func(k int) bool) {
	for k := range s.live.harmonics {
		s.live.harmonics[k].watched = wanted(k)
	}
	s.live.listSought()
}

func (s *smoother) startStretch() {
	s.rows, s.written, s.first, s.middle = 0, 0, 0, 0
	s.weights, s.blanks, s.blankRuns = nil, blanks{}, nil
	s.measured, s.fitted = make([][]complex128, len(s.d.orders)), make([][]complex128, len(s.d.orders))
}

// measure takes n more samples, which lie stride apart. It uses scratch as it likes.
func (s *smoother) measure(in, scratch []float32, stride, n int) {
	if s.short {
		return
	}
	s.live.measured = s.record
	s.live.run(s.d, in, scratch, stride, n)
	s.live.measured = nil
	s.taken += n
	for at := 0; at < n*stride; at += stride {
		s.rows++
		if x := in[at]; s.bands == nil || x-x != 0 || !s.blanks.holds(x, false, s.d.cycleRows) {
			continue
		}
		if last := len(s.blankRuns) - 1; last >= 0 && s.blankRuns[last][1] == s.rows-1 {
			s.blankRuns[last][1] = s.rows
		} else {
			s.blankRuns = append(s.blankRuns, [2]int{s.rows - 1 - s.blanks.repeats, s.rows})
		}
	}
}

// record keeps the frame that the live channel has just measured.
func (s *smoother) record(weight float64) {
	c, n := s.live, float64(s.d.frameRows)
	middleRow := float64(s.first+len(s.weights))*n + (n-1)/2
	lead := c.phase + (n+1)/2*(s.d.frequency+c.detuning) - math.Mod(s.carrier*middleRow, 2*math.Pi)
	weight = min(weight/fullWeight, 1)
	for k, order := range s.d.orders {
		if !c.harmonics[k].watched {
			continue
		}
		z := c.harmonics[k].estimate.level
		switch {
		case weight == 0:
		case s.bands == nil:
			// A spectrum cannot weigh its frames, so in a noisy one the live estimate stands in.
			z += scaled(c.measure(s.d, k)-z, weight)
		default:
			z = c.measure(s.d, k)
		}
		s.measured[k] = append(s.measured[k], z*cmplx.Rect(1, float64(order)*lead))
	}
	s.weights = append(s.weights, weight)
}

// survey adds each whole segment that has been measured to the spectra.
func (s *smoother) survey(fft *fourier.CmplxFFT) {
	for len(s.weights) >= fft.Len() {
		s.addSegment(fft, fft.Len())
		s.forget(s.hop)
	}
}

func (s *smoother) addSegment(fft *fourier.CmplxFFT, frames int) {
	if floats.Sum(s.weights[:frames]) > leastCoverage*float64(frames) {
		for k := range s.spectra {
			s.spectra[k].add(fft, s.measured[k][:frames])
		}
	}
}

// surveyShortStretch adds a stretch that has ended, if it was too short for a whole segment.
func (s *smoother) surveyShortStretch(fft *fourier.CmplxFFT) {
	if s.first == 0 {
		s.addSegment(fft, len(s.weights))
	}
}

// endSurvey finds each harmonic's band.
func (s *smoother) endSurvey(fft *fourier.CmplxFFT) {
	s.surveyShortStretch(fft)
	binWidth := 2 * math.Pi / (s.d.frequency * float64(s.d.frameRows*fft.Len()))
	s.bands = make([]band, len(s.spectra))
	for k := range s.bands {
		if folded := k >= s.d.unfolded; !folded || len(s.bands[0].bins) > 0 {
			s.bands[k] = s.spectra[k].band(binWidth, folded)
		}
	}
	s.length, s.spectra = s.taken, nil
}

// forget drops the oldest frames.
func (s *smoother) forget(frames int) {
	s.first += frames
	s.weights = slices.Delete(s.weights, 0, frames)
	for k := range s.measured {
		s.measured[k] = slices.Delete(s.measured[k], 0, min(frames, len(s.measured[k])))
		s.fitted[k] = slices.Delete(s.fitted[k], 0, min(frames, len(s.fitted[k])))
	}
}

// smooth fits each segment that has been measured, or at the end of the stretch all that are left.
func (s *smoother) smooth(fft *fourier.CmplxFFT, ended bool) {
	ended = ended || s.taken == s.length
	reach := 3 * s.hop / 2
	for s.first+len(s.weights) >= s.middle+reach || ended && s.ready() < s.rows {
		s.fitSegment(fft, max(s.middle-reach, 0), min(s.middle+reach, s.first+len(s.weights)))
		s.middle += s.hop
	}
	s.forget(max(0, min(s.middle-reach, s.written/s.d.frameRows-1)-s.first))
}

// fitSegment fits the frames from … to−1, and fades the result in and out about the segment's middle.
func (s *smoother) fitSegment(fft *fourier.CmplxFFT, from, to int) {
	z, w := make([]complex128, fft.Len()), make([]float64, fft.Len())
	fundamental := 0.0
	for k := range s.bands {
		if len(s.bands[k].bins) == 0 {
			continue
		}
		if from < to {
			copy(w, s.weights[from-s.first:to-s.first])
			copy(z, s.measured[k][from-s.first:to-s.first])
		}
		hum := s.bands[k].fit(fft, z, w)
		// As when live, a folded harmonic is believed only while the fundamental is larger.
		if size := power(hum[s.middle-from]); k == 0 {
			fundamental = size
		} else if k >= s.d.unfolded && size > fundamental {
			clear(hum)
		}
		for frame := max(s.middle-s.hop, 0); frame < s.middle+s.hop; frame++ {
			if frame-s.first == len(s.fitted[k]) {
				s.fitted[k] = append(s.fitted[k], 0)
			}
			fade := math.Cos(math.Pi / 2 * float64(frame-s.middle) / float64(s.hop))
			s.fitted[k][frame-s.first] += scaled(hum[frame-from], fade*fade)
		}
	}
}

// ready counts the rows whose hum is known.
func (s *smoother) ready() int { return max(0, (s.middle-s.hop-1)*s.d.frameRows) }

// subtract takes the hum from the next n samples, which lie stride apart and must be ready.
func (s *smoother) subtract(in, out []float32, stride, n int) {
	if s.short {
		s.live.run(s.d, in, out, stride, n)
		return
	}
	frameRows, turn := float64(s.d.frameRows), cmplx.Rect(1, s.carrier)
	for at := 0; at < n*stride; at, s.written = at+stride, s.written+1 {
		// The phasor is renewed now and then, so that rounding does not build up.
		if s.phasor *= turn; s.written%1024 == 0 {
			s.phasor = cmplx.Rect(1, s.carrier*float64(s.written))
		}
		for len(s.blankRuns) > 0 && s.blankRuns[0][1] <= s.written {
			s.blankRuns = s.blankRuns[1:]
		}
		switch x := in[at]; {
		case x-x != 0:
			out[at] = float32(math.NaN())
		case len(s.blankRuns) > 0 && s.blankRuns[0][0] <= s.written:
			out[at] = x
		default:
			out[at] = s.bound.Step(x, s.humAt((float64(s.written)-(frameRows-1)/2)/frameRows), bound.Slight)
		}
	}
}

// humAt returns the hum in the next row to be written. Its position is in frames, from the middle of the first.
func (s *smoother) humAt(position float64) (hum float64) {
	frame := int(position)
	phasor, order := s.phasor, 1
	for k, amplitudes := range s.fitted {
		if len(amplitudes) == 0 {
			continue
		}
		for ; order < s.d.orders[k]; order++ {
			phasor *= s.phasor
		}
		before, after := amplitudes[frame-s.first], amplitudes[frame-s.first+1]
		hum += real((before + scaled(after-before, position-float64(frame))) * phasor)
	}
	return hum
}
