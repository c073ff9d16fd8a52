package hum

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/stage"
)

// Bounds on a state's values. No float32 signal reaches them, and within them every product stays finite.
const (
	greatestAmplitude = 1e60
	greatestPower     = greatestAmplitude * greatestAmplitude
	greatestVariance  = 1e9
)

// fullFormat is the first format of a checkpoint that has folded harmonics, forecasts, blanks and a bound.
const fullFormat = 3

// Save writes a record for each channel.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, i := range part.Channels {
		w.Begin(stage.Key{Scope: stage.OfChannel, Index: i})
		w.Floats(s.channels[i].encode(&s.design, fullFormat)...)
		w.End()
	}
	return nil
}

// Load reads a channel's record.
func (s *Stage) Load(r *stage.Record) error {
	if r.Scope != stage.OfChannel {
		r.Fail("is not of a channel, as each of the hum's is")
		return nil
	}
	if state, err := decode(&s.design, r.Format, r.AppendFloats(nil)); err != nil {
		r.Fail("says that " + err.Error())
	} else {
		s.channels[r.Index] = state
	}
	return nil
}

func (c *channel) encode(d *design, format int) (values []float64) {
	c.visit(d, format, func(_ string, value *float64, _, _ float64) { values = append(values, *value) })
	return values
}

func decode(d *design, format int, values []float64) (channel, error) {
	state := newChannel(d)
	var err error
	n := 0
	state.visit(d, format, func(name string, value *float64, least, greatest float64) {
		switch {
		case err != nil || n >= len(values):
		case values[n] >= least && values[n] <= greatest:
			*value = values[n]
		default:
			err = fmt.Errorf("the hum's %s is %g; it must be from %g to %g", name, values[n], least, greatest)
		}
		n++
	})
	switch {
	case n != len(values):
		err = fmt.Errorf("the hum's state has %d values; this mains frequency needs %d", len(values), n)
	case err == nil && (slices.ContainsFunc(state.harmonics, harmonic.isImpossible) || !state.bound.IsSound()):
		err = errors.New("the hum's state has probabilities, covariances or a bound that no run could give")
	}
	if format < fullFormat {
		for k := range state.harmonics {
			state.harmonics[k].restartForecasts()
		}
		state.expectHum()
	}
	state.listSought()
	return state, err
}

// expectHum starts the bound of a channel whose hum is known already.
func (c *channel) expectHum() {
	size := 0.0
	for k := range c.harmonics {
		size += cmplx.Abs(c.harmonics[k].estimate.level)
	}
	c.bound = bound.Expecting(c.highPass.input, size)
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

func (v visitor) complex(name string, z *complex128, limit float64) {
	re, im := real(*z), imag(*z)
	v(name, &re, -limit, limit)
	v(name, &im, -limit, limit)
	*z = complex(re, im)
}

func (v visitor) line(l *line) {
	v.complex("level", &l.level, greatestAmplitude)
	v.complex("slope", &l.slope, greatestAmplitude)
}

// visit goes through the state in the order of a checkpoint.
func (c *channel) visit(d *design, format int, v visitor) {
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

	for k := range d.unfolded {
		c.harmonics[k].visit(v)
	}
	if format < fullFormat {
		return
	}

	for k := range c.harmonics {
		h := &c.harmonics[k]
		if k >= d.unfolded {
			h.visit(v)
		}
		for j := range h.trackers {
			v.line(&h.trackers[j].older)
			v.line(&h.trackers[j].newer)
		}
		v.count("age of the forecasts", &h.forecastAge, d.forecastFrames-1)
	}
	v.count("count of resting frames", &c.restAge, restFrames-1)

	for _, field := range c.bound.Fields() {
		v("bound", field, -greatestPower, greatestPower)
	}

	b := &c.blanks
	last := float64(b.last)
	v("last sample", &last, -math.MaxFloat32, math.MaxFloat32)
	b.last = float32(last)
	v.count("count of repeats", &b.repeats, longestAccident(d.cycleRows))
	v("chance of the repeats", &b.chance, 0, 2)
	v("rate of repeats", &b.rate, 0, 2)
	v.count("count of runs", &b.runs, repeatMemory)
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
