package reference

import "github.com/rffbank/rffbank/internal/backend"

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
		if g.Run++; g.Run >= backend.MaxRun {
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

// feedInput moves a sample of input k into its delay line. A gap or a spike repeats the newest value.
func (f *filter) feedInput(k int, sample float32) {
	in, line := &f.Inputs[k], f.Line[k*f.shape.Lags:][:f.shape.Lags]
	u, present := f.calibrate(sample, in.Calibration)
	if !present {
		countGap(&in.Gauge)
		u = line[0]
	} else if impulse, _ := f.judge(&in.Gauge, u-line[0], backend.JumpFloor); impulse {
		u = line[0]
	}
	push(line, u)
}

// feedTarget moves the target d into an own-past delay line, and returns its score. A gap gets the
// prediction y, and an impulse gets y + L²/e, which nears d as |e| falls to L.
func (f *filter) feedTarget(d, y float64, present bool) (score float64) {
	if !present {
		countGap(&f.Target.Gauge)
		push(f.Line, min(max(y, f.Held-backend.GapReach), f.Held+backend.GapReach))
		return 0
	}
	e, variance := d-y, f.Target.Variance
	if impulse, bound := f.judge(&f.Target.Gauge, e, backend.ErrorFloor); impulse {
		d, score = y+bound/e, e*e/variance
	}
	f.Held = d
	push(f.Line, d)
	return score
}

func push(line []float64, v float64) {
	copy(line[1:], line)
	line[0] = v
}
