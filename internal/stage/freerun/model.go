package freerun

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// lines have the latest samples of each source, newest first. The inputs include the row in hand, and the target does not.
type lines [][]float64

func newLines(sources, depth int) lines {
	l := make(lines, sources)
	for k := range l {
		l[k] = make([]float64, depth)
	}
	return l
}

// add repeats the newest sample in place of one that is missing.
func (l lines) add(source int, sample float64) {
	line := l[source]
	copy(line[1:], line)
	if isFinite(sample) {
		line[0] = sample
	}
}

func (l lines) addInputs(row []float32) {
	for source := backend.Target + 1; source < len(l); source++ {
		l.add(source, float64(row[source]))
	}
}

// age returns where a tap is in its source's line.
func age(tap formula.Tap) int {
	if tap.Channel == backend.Target {
		return tap.Lag - 1
	}
	return tap.Lag
}

// model is a formula whose taps name sources in place of channels.
type model struct {
	formula.Part
	// samples is scratch, with one for each tap.
	samples []float64
}

func newModel(p formula.Part) *model { return &model{p, make([]float64, len(p.Taps))} }

func (m *model) hasCosines() bool { return len(m.Cosines) > 0 }

func (m *model) predict(l lines) float64 {
	for j, tap := range m.Taps {
		m.samples[j] = l[tap.Channel][age(tap)]
	}
	return m.Value(m.samples)
}

// bounded returns the same formula, in units in which its Limit holds it within limits.
func bounded(p formula.Part, limits span) formula.Part {
	units := limits.units()
	units.Scale /= p.Limit
	factor := p.Scale / units.Scale
	p.Bias = factor*p.Bias + (p.Centre-units.Centre)/units.Scale
	floats.Scale(factor, p.Linear)
	for i := range p.Cosines {
		p.Cosines[i].Weight *= factor
	}
	for i := range p.Kernels {
		p.Kernels[i].Weight *= factor
	}
	p.Units, p.Share = units, 1
	return p
}

// integrated turns a formula for the target's difference from its earlier differences into one for the target itself,
// whose taps are in the given units. It has no kernels.
func integrated(p formula.Part, level formula.Units) formula.Part {
	whole := formula.Part{Units: formula.Units{Centre: p.Centre + level.Centre, Scale: p.Scale}, Limit: p.Limit, Kernels: p.Kernels}
	place := func(tap formula.Tap) int {
		if !slices.Contains(whole.Taps, tap) {
			whole.Taps = append(whole.Taps, tap)
		}
		return slices.Index(whole.Taps, tap)
	}
	own := func(lag int) int { return place(formula.Tap{Channel: backend.Target, Lag: lag, Units: level}) }

	// In their units, a difference is gain × (newer − older) − shift. A tap on an input has no older place.
	gain, shift := level.Scale/p.Scale, p.Centre/p.Scale
	last, newer, older := own(1), make([]int, len(p.Taps)), slices.Repeat([]int{-1}, len(p.Taps))
	for j, tap := range p.Taps {
		if tap.Channel == backend.Target {
			newer[j], older[j] = own(tap.Lag), own(tap.Lag+1)
		} else {
			newer[j] = place(tap)
		}
	}
	// convert takes the weights and constant of a sum over the old taps to those of the same sum over the new.
	convert := func(weights []float64, constant float64) ([]float64, float64) {
		converted := make([]float64, len(whole.Taps))
		for j, w := range weights {
			if older[j] < 0 {
				converted[newer[j]] += w
				continue
			}
			converted[newer[j]] += gain * w
			converted[older[j]] -= gain * w
			constant -= shift * w
		}
		return converted, constant
	}

	whole.Linear, whole.Bias = convert(p.Linear, p.Bias)
	whole.Linear[last] += gain
	whole.Cosines = slices.Clone(p.Cosines)
	for i := range whole.Cosines {
		c := &whole.Cosines[i]
		c.Frequency, c.Phase = convert(c.Frequency, c.Phase)
	}
	return whole
}

// fits reports whether a model from outside reads only what the lines hold, and keeps its output within a float32.
func (m *model) fits(l lines) bool {
	n := len(m.Taps)
	return len(m.Linear) == n && m.Limit > 0 && math.Abs(m.Centre)+math.Abs(m.Scale)*m.Limit <= 2*math.MaxFloat32 &&
		!slices.ContainsFunc(m.Cosines, func(c formula.Cosine) bool { return len(c.Frequency) != n }) &&
		!slices.ContainsFunc(m.Kernels, func(k formula.Kernel) bool { return len(k.At) != n }) &&
		!slices.ContainsFunc(m.Taps, func(tap formula.Tap) bool {
			return tap.Channel < 0 || tap.Channel >= len(l) || age(tap) < 0 || age(tap) >= len(l[tap.Channel])
		})
}
