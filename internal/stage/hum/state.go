package hum

import (
	"fmt"
	"math"
	"slices"
)

// Bounds on a state's values. No float32 signal reaches them, and within them every product stays finite.
const (
	greatestAmplitude = 1e60
	greatestPower     = greatestAmplitude * greatestAmplitude
	greatestVariance  = 1e9
)

// StateLength returns how many values hold one channel's state. It depends on the mains frequency alone.
func (c *Canceller) StateLength() int { return len(c.Export(nil, 0)) }

// Export appends the whole state of a channel to values.
func (c *Canceller) Export(values []float64, channel int) []float64 {
	c.channels[channel].visit(&c.design, func(_ string, value *float64, _, _ float64) {
		values = append(values, *value)
	})
	return values
}

// Import sets the state of a channel to one that Export gave. After an error the channel is as it was.
func (c *Canceller) Import(values []float64, channel int) error {
	state := newChannel(&c.design)
	var err error
	n := 0
	state.visit(&c.design, func(name string, value *float64, least, greatest float64) {
		switch {
		case err != nil || n >= len(values):
		case values[n] >= least && values[n] <= greatest:
			*value = values[n]
		default:
			err = fmt.Errorf("the hum's %s in channel %d is %g; it must be from %g to %g", name, channel, values[n], least, greatest)
		}
		n++
	})
	if n != len(values) {
		return fmt.Errorf("the hum's state in channel %d has %d values; this mains frequency needs %d", channel, len(values), n)
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(state.harmonics, harmonic.isImpossible) {
		return fmt.Errorf("the hum's state in channel %d has probabilities or covariances that no run could give", channel)
	}
	c.channels[channel] = state
	return nil
}

func (h harmonic) isImpossible() bool {
	const slack = 1.001 // for rounding
	total := h.silence
	for _, t := range h.trackers {
		total += t.probability
		if t.covariance*t.covariance > slack*t.levelVariance*t.slopeVariance {
			return true
		}
	}
	return total < 0.5 || math.Abs(power(h.turn)-1) > 1e-9
}

// A visitor reads or sets one value of a state, which lies from least to greatest.
type visitor func(name string, value *float64, least, greatest float64)

func (v visitor) count(name string, n *int, greatest int) {
	value := float64(*n)
	v(name, &value, 0, float64(greatest))
	*n = int(value)
}

func (v visitor) complex(name string, z *complex128, bound float64) {
	re, im := real(*z), imag(*z)
	v(name, &re, -bound, bound)
	v(name, &im, -bound, bound)
	*z = complex(re, im)
}

func (v visitor) line(l *line) {
	v.complex("level", &l.level, greatestAmplitude)
	v.complex("slope", &l.slope, greatestAmplitude)
}

// visit goes through the state in the order of a checkpoint.
func (c *channel) visit(d *design, v visitor) {
	frequency := d.frequency
	v("frequency in radians a sample", &frequency, d.frequency, d.frequency)
	v("phase", &c.phase, -1e3, 1e3)
	v("detuning", &c.detuning, -widestDetuning*d.frequency, widestDetuning*d.frequency)
	v("noise", &c.noise, 0, greatestPower)
	v.count("count of frames", &c.frames, noiseMemory)
	v.count("count of strange frames", &c.strangeFrames, mostStrangeFrames-1)
	v.count("row in the frame", &c.row, d.frameRows-1)
	v.count("count of samples", &c.samples, c.row)
	v("energy", &c.energy, 0, greatestPower)

	f := &c.highPass
	v("high-pass input", &f.input, -greatestAmplitude, greatestAmplitude)
	v("first high-pass section", &f.first, -greatestAmplitude, greatestAmplitude)
	v("second high-pass section", &f.second, -greatestAmplitude, greatestAmplitude)
	v("high-pass variance", &f.variance, 0, greatestPower)
	v.count("count of high-pass samples", &f.samples, varianceMemory)
	v.count("count of skipped samples", &f.skipped, longestImpulse)

	for k := range c.harmonics {
		c.harmonics[k].visit(v)
	}
}

func (h *harmonic) visit(v visitor) {
	v.complex("phasor", &h.phasor, 2)
	v.complex("turn", &h.turn, 2)
	v.complex("amplitude", &h.amplitude, greatestAmplitude)
	v.complex("amplitude's slope", &h.slope, greatestAmplitude)
	v.complex("sum", &h.sum, greatestAmplitude)
	v("probability", &h.silence, 0, 2)
	v("noise", &h.noise, 0, greatestPower)
	v.count("count of frames", &h.frames, noiseMemory)
	v.line(&h.estimate)
	v("variance", &h.slopeVariance, 0, greatestVariance)
	for j := range h.trackers {
		t := &h.trackers[j]
		v.line(&t.line)
		v("variance", &t.levelVariance, 0, greatestVariance)
		v("covariance", &t.covariance, -greatestVariance, greatestVariance)
		v("variance", &t.slopeVariance, 0, greatestVariance)
		v("probability", &t.probability, 0, 2)
	}
}
