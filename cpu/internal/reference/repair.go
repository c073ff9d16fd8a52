package reference

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// calibrate returns a sample in the filter's units, and whether it is there at all.
func (f *filter) calibrate(sample float32, c backend.Calibration) (u float64, present bool) {
	v := float64(sample)
	return clamp((v-c.Centre)*c.Gain(), f.shape.Limit), finite(v)
}

// judge adds an error to a gauge. It returns whether the error is an impulse, and the L² it was held against.
func (f *filter) judge(g *backend.Gauge, e, floor float64) (impulse bool, bound float64) {
	bound = f.wiring.Threshold * f.wiring.Threshold * g.Variance
	if e*e > bound {
		most := backend.MaxRun
		if e*e > backend.GrossSquare {
			most = backend.SpentRun
		}
		impulse = g.Run < most
		g.Run++
		if g.Run >= backend.MaxRun {
			g.Run = most
		}
	} else {
		g.Run = 0
	}
	counted := min(e*e, bound)
	if impulse {
		counted *= backend.ImpulseShare
	}
	g.Variance = max((1-backend.GaugeRate)*g.Variance+backend.GaugeRate*counted, floor)
	return impulse, bound
}

// countGap counts a missing sample towards the run, so that the first sample after a long gap is believed
// unless it is gross.
func countGap(g *backend.Gauge) {
	if g.Run < backend.MaxRun {
		g.Run++
	}
}

// feedInput moves a sample of an input into its delay line. A gap or a spike repeats the newest value.
func (f *filter) feedInput(in *backend.Source, sample float32) {
	u, present := f.calibrate(sample, in.Calibration)
	newest := in.Line[0]
	if !present {
		countGap(&in.Gauge)
		u = newest
	} else if impulse, _ := f.judge(&in.Gauge, u-newest, backend.JumpFloor); impulse {
		u = newest
	}
	push(in.Line, u)
}

// feedTarget moves the target d into its delay line. A gap gets the prediction y, and an impulse gets
// y + L²/e, which nears d as |e| falls to L.
func (f *filter) feedTarget(d, y float64, present bool) (impulse bool, score float64) {
	target := &f.Sources[backend.Target]
	if !present {
		countGap(&target.Gauge)
		push(target.Line, min(max(y, f.Held-backend.GapReach), f.Held+backend.GapReach))
		return false, 0
	}
	e, variance := d-y, target.Variance
	impulse, bound := f.judge(&target.Gauge, e, backend.ErrorFloor)
	if impulse {
		d = y + bound/e
	}
	if impulse && len(target.Line) > 0 {
		score = math.Sqrt(e * e / variance)
	}
	f.Held = d
	push(target.Line, d)
	return impulse, score
}

// push puts v at the front of a line, and returns the value that leaves it. That is v if the line is empty.
func push(line []float64, v float64) float64 {
	if len(line) == 0 {
		return v
	}
	oldest := line[len(line)-1]
	copy(line[1:], line)
	line[0] = v
	return oldest
}
