package events

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/bound"
	"github.com/rffbank/rffbank/internal/stage/robust"
)

const (
	// The levels, and the moments between events, take one row in so many. There are plenty.
	sampling = 8
	// Most references never show an event. Once idleAfter samples have shown none, fewer rows are taken.
	idleSampling, idleAfter = 256, 64
	// levelMemory is in samples at the usual rate. It is longer than a blink at 1 kHz, and shorter than a drift at 128 Hz.
	levelMemory = 128
	// A row pulls the levels no harder than one of this size. The pull is the same for all columns, which keeps a linear
	// relation between them as it was.
	pullingSize = 2
	// reach is the spreads beyond which a column's sample is its own damage, for each unit of the row's size.
	reach = 8
	// The weights are fitted again when this share of the events' energy is new.
	refitShare = 0.2
	// fewestSamples between events, before any weights are fitted.
	fewestSamples = 16
	// leastEnergy of events, for each row between them, is some thirty times that of the tails of Gaussian noise.
	leastEnergy = 3e-4
	// patience is the samples within which a first event must recur. That is half a minute at 128 Hz.
	patience = 512
)

// A group is some targets that have the same references. What it makes of those does not depend on the targets, unless it is an array.
type group struct {
	// columns are channels: the references, and then each target. The first so many are the sensors.
	columns             []int
	references, sensors int
	targets             []target
	// These two are by target. They lie apart from the rest, since they are read between events too.
	filters []int
	guards  []guard
	// peak is the greatest weight of a row in the event in hand, and jump its greatest step.
	peak, jump float64
	ordinary   float64 // the size of a row between events

	levels []robust.Level // by column
	gate   gate
	// steps are those of the differences from one row to the next, between events.
	during, between, steps moments
	tally                  tally

	deviations []float64 // of the row in hand, by column
	earlier    []float64 // those of the row before a sampled one
	previous   []float64 // each reference's last sample
	lostSensor bool      // to a checkpoint that is being loaded
	engaged    []int     // the targets whose guard is engaged
}

// A mode says what a step does besides following the levels.
type mode struct {
	// learns adds to the moments, and judges compares the filters' output with regression's.
	learns, judges bool
	// adapts fits the weights as the events come, and forgets old events.
	adapts bool
	// writes replaces the output of the chosen targets.
	writes bool
}

// isArray reports whether the targets are sensors too.
func (g *group) isArray() bool { return g.sensors > g.references }

// step takes a row of input, and the filters' output if the mode judges or writes.
func (g *group) step(in, out []float32, m mode) {
	size, step := g.measure(in)
	stride, wasOpen := g.stride(), g.gate.open
	sampled, nextSampled := g.gate.rows&(stride-1) == 0, (g.gate.rows+1)&(stride-1) == 0
	samples := float64(stride / sampling)
	share := g.gate.step(size, g.ordinary)
	if stride == idleSampling && !g.gate.open {
		// With no event learned, a hint of one is not worth the work.
		share = 0
	}
	if share > 0 || sampled {
		g.deviate(g.deviations, in, size)
	}
	if nextSampled {
		g.deviate(g.earlier, in, size)
	}
	if m.writes && share > 0 {
		g.followGuards(in, out, 1)
	} else if m.writes && sampled {
		g.followGuards(in, out, float64(stride))
	}
	switch {
	case g.gate.open && size > 0 && (m.learns || m.judges) && !g.isFault(size, step):
		g.learnEvent(out, size, m)
	case m.learns && sampled && share == 0 && step > 0:
		g.learnBetween(samples, m)
	}
	if wasOpen && !g.gate.open {
		g.endEvent()
	}
	if sampled {
		g.follow(in, out, size, samples)
	}
	if m.writes {
		g.replace(in, out, share)
	}
}

// stride returns the rows from one sampled row to the next, which is a power of two.
func (g *group) stride() int64 {
	if g.between.weight > idleAfter && !g.hasEvents() {
		return idleSampling
	}
	return sampling
}

// measure returns the largest deviation of a reference, and that reference's step from the row before, both in spreads.
// They are 0 if any reference is missing.
func (g *group) measure(in []float32) (size, step float64) {
	for i, c := range g.columns[:g.references] {
		level, x := &g.levels[i], float64(in[c])
		if x-x != 0 {
			return 0, 0
		}
		if deviation := math.Abs(level.Deviation(in[c], math.MaxFloat32)); deviation > size*level.Spread {
			size, step = deviation/level.Spread, robust.Clip(math.Abs(x-g.previous[i])/level.Spread, math.MaxFloat32)
		}
		g.previous[i] = x
	}
	return size, step
}

// isFault reports whether a row of an event shows a fault of the reference: it stands still, or came there mostly by one jump.
// Such a row must not pass for an event that the targets lack. An array can learn that they lack it.
func (g *group) isFault(size, step float64) bool {
	const leastSteps = 1.5 // that a real event takes to rise
	g.jump = max(g.jump, step)
	return !g.isArray() && (step == 0 || max(size, g.tally.current.size) < leastSteps*g.jump)
}

// deviate puts each column's deviation in a row of the given size.
func (g *group) deviate(deviations []float64, in []float32, size float64) {
	spreads := reach * max(size, 1)
	for i, c := range g.columns {
		deviations[i] = g.levels[i].Deviation(in[c], spreads)
	}
}

// learnBetween takes a sampled row between events, which stands for so many samples.
func (g *group) learnBetween(samples float64, m mode) {
	g.between.add(g.deviations, samples)
	g.tally.quiet += samples
	if !g.isArray() {
		floats.Sub(g.earlier, g.deviations)
		g.steps.add(g.earlier, samples*g.steps.restraint(g.earlier[:g.sensors]))
		// The largest event has had its time to recur, and there are now enough rows between events to judge it by.
		if quiet := g.tally.quiet; m.adapts && g.tally.energy > 0 && quiet >= patience && quiet < patience+samples {
			g.refit()
		}
	}
}

// follow moves the levels by a row that stands for so many samples.
func (g *group) follow(in, out []float32, size, samples float64) {
	pull := samples * pullingSize / max(size, pullingSize)
	for i, c := range g.columns {
		g.levels[i].Follow(in[c], pull, samples*reach, levelMemory)
	}
	if out == nil || g.isArray() {
		return
	}
	rate := min(pull/levelMemory, 1)
	for i, c := range g.columns[g.references:] {
		if taken := float64(in[c]) - float64(out[g.filters[i]]); taken-taken == 0 {
			g.guards[i].takenLevel += rate * (taken - g.guards[i].takenLevel)
		}
	}
}

// followGuards shows a row to the bounds that are not yet engaged. They see each row of an event, and the sampled ones between.
func (g *group) followGuards(in, out []float32, rows float64) {
	for i, c := range g.columns[g.references:] {
		if guard := &g.guards[i]; !guard.engaged {
			guard.bound.Follow(in[c], out[g.filters[i]], rows)
		}
	}
}

// learnEvent takes a row of an event.
func (g *group) learnEvent(out []float32, size float64, m mode) {
	weight := g.tally.credit(size)
	if weight == 0 {
		return
	}
	if m.judges && !g.isArray() {
		// What follows the peak counts as much, since a late path shows only there.
		g.peak = max(g.peak, weight)
		for i := range g.targets {
			t, column := &g.targets[i], g.references+i
			level := &g.levels[column]
			filtered := float64(out[g.filters[i]]) - (level.Centre - g.guards[i].takenLevel)
			t.comparison.judge(g.deviations[column], filtered, level.Spread, g.deviations, size, g.peak)
		}
	}
	if m.learns {
		g.during.add(g.deviations, weight)
	}
	if m.adapts && g.tally.unfitted > refitShare*g.tally.energy {
		g.refit()
	}
}

func (g *group) endEvent() {
	for i := range g.targets {
		c := &g.targets[i].comparison
		c.latest, c.current = c.shares(g.tally.current.energy), leavings{}
	}
	g.tally.endEvent()
	g.peak, g.jump = 0, 0
	g.choose()
}

// replace writes each chosen target less a share of its leak, and bounds those that have ever been chosen.
func (g *group) replace(in, out []float32, share float64) {
	for _, i := range g.engaged {
		t, guard, column := &g.targets[i], &g.guards[i], g.references+i
		x, taken := in[g.columns[column]], 0.0
		switch {
		case !t.chosen:
			taken = float64(x) - float64(out[g.filters[i]])
		case share > 0:
			taken = guard.believed(share*robust.Dot(t.leak, g.deviations), g.deviations[column], g.levels[column].Spread)
		default:
			guard.endEvent()
		}
		out[g.filters[i]] = guard.bound.Step(x, taken, bound.Whole)
	}
}
