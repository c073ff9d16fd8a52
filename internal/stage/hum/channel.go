package hum

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/bound"
)

const (
	strangeNoise      = 1000   // times above or below the usual
	mostStrangeFrames = 16     // in a row, after which the channel's gain has changed
	leastEnergy       = 1e-150 // far below any float32 signal; a frame with less is flat
	noiseMemory       = 32     // frames
	greatestWeight    = 2      // of a frame, where a usual one has 1
	widestDetuning    = 0.04   // of the nominal frequency
	steeringGain      = 0.3    // the share of a frequency error that one frame corrects
	restFrames        = 4      // an absent harmonic is tracked in one of so many
)

// A channel is an oscillator that follows the mains, and the harmonics that ride on it.
type channel struct {
	harmonics     []harmonic
	sought        []*harmonic // those that the frame in hand measures
	phase         float64     // φ at the start of the frame, in radians
	detuning      float64     // the oscillator's frequency less the nominal one, in radians a sample
	noise         float64     // the usual power of the high-passed residual, less the hum in it; 0 until a frame has any
	frames        int         // how many frames that has seen, up to noiseMemory
	strangeFrames int         // in a row
	restAge       int         // frames since the absent harmonics were tracked

	// The frame so far.
	row     int
	samples int     // that were used
	energy  float64 // Σ d²

	highPass highPass
	blanks   blanks
	bound    bound.Passing
	// measured is nil, or is told of each frame when it has been measured.
	measured func(weight float64)
}

func newChannel(d *design) channel {
	c := channel{harmonics: make([]harmonic, len(d.orders))}
	for k := range c.harmonics {
		c.harmonics[k] = newHarmonic()
	}
	c.startFrame(d)
	return c
}

func (c *channel) clone() channel {
	clone := *c
	clone.harmonics, clone.sought = slices.Clone(c.harmonics), nil
	clone.listSought()
	return clone
}

// tracks reports whether harmonic k learns from the frame in hand. Most harmonics are absent, and so mostly rest.
// Time stands still for them meanwhile.
func (c *channel) tracks(k int) bool { return k == 0 || c.restAge == 0 || !c.harmonics[k].isAbsent() }

// seeks reports whether the frame in hand measures harmonic k.
func (c *channel) seeks(k int) bool { return c.harmonics[k].watched || c.tracks(k) }

func (c *channel) listSought() {
	c.sought = slices.Grow(c.sought[:0], len(c.harmonics))
	for k := range c.harmonics {
		if c.seeks(k) {
			c.sought = append(c.sought, &c.harmonics[k])
		}
	}
}

// forgetPhase is for a break in the recording. The hum's frequency is kept, and so is the choice of trackers.
func (c *channel) forgetPhase(d *design) {
	c.highPass = highPass{}
	for k := range c.harmonics {
		h := &c.harmonics[k]
		h.estimate = line{}
		for j := range h.trackers {
			t := &h.trackers[j]
			t.line, t.levelVariance, t.covariance = line{}, unknownLevel, 0
		}
		h.restartForecasts()
	}
	c.startFrame(d)
}

// run cancels n samples, which lie stride apart.
func (c *channel) run(d *design, in, out []float32, stride, n int) {
	for at := 0; at < n*stride; at += stride {
		hum := 0.0
		for _, h := range c.sought {
			h.phasor *= h.turn
			h.amplitude += h.slope
			hum += real(h.amplitude)*real(h.phasor) - imag(h.amplitude)*imag(h.phasor)
		}
		x := in[at]
		switch residual := c.highPass.read(float64(x)-hum, d.pole); {
		case x-x != 0:
			out[at] = float32(math.NaN())
		case c.blanks.holds(x, residual.isImpulse, d.cycleRows):
			out[at] = x
		default:
			if c.highPass.accept(residual) {
				c.observe(residual.second)
			}
			out[at] = c.bound.Step(x, hum, bound.Slight)
		}
		c.row++
		if c.row == d.frameRows {
			c.endFrame(d)
			c.startFrame(d)
		}
	}
}

// observe adds a sample of the high-passed residual to the frame's sums.
func (c *channel) observe(v float64) {
	c.samples++
	c.energy += v * v
	for _, h := range c.sought {
		h.sum += complex(v*real(h.phasor), -v*imag(h.phasor))
	}
}

// startFrame sets each harmonic to the sample before the frame's first, from its estimate for the frame's middle.
func (c *channel) startFrame(d *design) {
	c.row, c.samples, c.energy = 0, 0, 0
	n := float64(d.frameRows)
	turn := cmplx.Rect(1, d.frequency+c.detuning)
	phasor := cmplx.Rect(1, c.phase)
	turnK, phasorK, order := turn, phasor, 1
	for k := range c.harmonics {
		for ; order < d.orders[k]; order++ {
			turnK *= turn
			phasorK *= phasor
		}
		h := &c.harmonics[k]
		if h.sum = 0; !c.seeks(k) {
			continue
		}
		h.turn = turnK
		h.phasor = phasorK
		taken := c.taken(d, k)
		h.slope = scaled(taken.slope, 1/n)
		h.amplitude = taken.level - scaled(h.slope, (n+1)/2)
	}
	c.listSought()
}

// taken returns what is subtracted of harmonic k. One that has folded may lie on a rhythm of the signal itself,
// so it is believed only while the fundamental is larger.
func (c *channel) taken(d *design, k int) line {
	h := &c.harmonics[k]
	if h.isAbsent() || k >= d.unfolded && power(h.estimate.level) > power(c.harmonics[0].estimate.level) {
		return line{}
	}
	return h.estimate
}

// measure returns harmonic k's mean amplitude over the frame so far, which must have samples.
func (c *channel) measure(d *design, k int) complex128 {
	h, response := &c.harmonics[k], d.response[k]
	middle := h.amplitude - scaled(h.slope, float64(c.row)-float64(d.frameRows+1)/2)
	return middle + scaled(h.sum*cmplx.Conj(response), 2/(float64(c.samples)*power(response)))
}

// endFrame measures each harmonic, updates its trackers, and steers the oscillator.
func (c *channel) endFrame(d *design) {
	n := float64(d.frameRows)
	weight := c.weigh(d)
	if c.measured != nil {
		c.measured(weight)
	}
	c.phase += n * (d.frequency + c.detuning)
	c.phase -= 2 * math.Pi * math.Floor(c.phase/(2*math.Pi))
	wasAbsent := c.harmonics[0].isAbsent()
	for k := range c.harmonics {
		if !c.tracks(k) {
			continue
		}
		h := &c.harmonics[k]
		if weight > 0 {
			h.update(c.measure(d, k), weight)
		} else {
			h.coast()
		}
		h.advance(d.forecastFrames)
	}
	c.restAge = (c.restAge + 1) % restFrames
	if wasAbsent && !c.harmonics[0].isAbsent() {
		// A hum that starts brings its harmonics.
		for k := range c.harmonics {
			c.harmonics[k].wake()
		}
	}
	if weight > 0 {
		c.steer(d)
	}
}

// weigh returns the frame's weight, which is inverse to its noise. So a QRS complex or a word teaches little.
func (c *channel) weigh(d *design) float64 {
	if 3*c.samples < d.frameRows || c.energy < leastEnergy {
		return 0
	}
	samples := float64(c.samples)
	hum := 0.0
	for k := range d.unfolded {
		hum += 2 * power(c.harmonics[k].sum) / samples
	}
	noise := max(c.energy-hum, c.energy/100) / samples

	ratio := c.compareNoise(noise)
	return min(1/ratio, greatestWeight) * samples / float64(d.frameRows)
}

// compareNoise returns a frame's noise over the usual one, and updates that as a running geometric mean.
func (c *channel) compareNoise(noise float64) float64 {
	c.strangeFrames++
	if noise < strangeNoise*c.noise && c.noise < strangeNoise*noise {
		c.strangeFrames = 0
	}
	if c.noise == 0 || c.strangeFrames == mostStrangeFrames {
		c.noise = noise
		c.frames = 0
		c.strangeFrames = 0
	}
	c.frames = min(c.frames+1, noiseMemory)
	ratio := noise / c.noise
	// A burst or a lull counts for little.
	c.noise *= math.Exp(min(max(math.Log(ratio), -4), 2) / float64(c.frames))
	return ratio
}

// steer moves the oscillator's frequency towards the hum's, which is how fast the harmonics turn against it.
func (c *channel) steer(d *design) {
	// The prior says that a turn of more than about 0.1 radians a frame takes evidence.
	const priorPrecision = 100.0
	n := float64(d.frameRows)
	// With no hum to follow, the oscillator drifts back to the nominal frequency.
	sum, precision := -c.detuning*n*priorPrecision/300, priorPrecision
	for k := range d.unfolded {
		h := &c.harmonics[k]
		order := float64(k + 1)
		if variance := h.noise * h.slopeVariance; variance > leastEnergy && !h.isAbsent() {
			information := 1 / variance
			sum += order * imag(h.estimate.slope*cmplx.Conj(h.estimate.level)) * information
			precision += order * order * power(h.estimate.level) * information
		}
	}
	limit := widestDetuning * d.frequency
	detuning := min(max(c.detuning+steeringGain*sum/precision/n, -limit), limit)
	turn := (detuning - c.detuning) * n
	c.detuning = detuning
	// The oscillator keeps its phase at the middle of the next frame, where the estimates are.
	c.phase -= turn * (n + 1) / (2 * n)
	for k := range c.harmonics {
		if h := &c.harmonics[k]; !h.isAbsent() {
			h.retune(float64(d.orders[k]) * turn)
		}
	}
}

func scaled(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
