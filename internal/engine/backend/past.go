package backend

import "math"

// Past is what a filter keeps about the signals that it reads.
type Past struct {
	// Sources has the target, and then each input.
	Sources []Source
	// Held is the newest value of the target that does not stand in for a missing sample.
	Held float64
	// Forecasts are the Horizon−1 predictions whose rows have yet to come, newest first, in the signal's units.
	Forecasts []float64
}

// Source is what a filter keeps about one channel.
type Source struct {
	Calibration
	// Gauge watches the filter's error on the target, and the jump from sample to sample on an input.
	Gauge
	// Line is the delay line: calibrated and repaired samples, newest first.
	Line []float64
}

// Calibration takes a sample v to (v − Centre)/Scale. Both are exact in float32. Scale is 0, which takes
// every sample to 0, or between MinScale and MaxScale.
type Calibration struct {
	Centre, Scale float64
}

// A scale in this range has a normal float32 reciprocal.
const (
	MinScale = 1e-37
	MaxScale = 1e37
)

// Gain is the factor that follows the subtraction of Centre.
func (c Calibration) Gain() float64 {
	if c.Scale == 0 {
		return 0
	}
	return 1 / c.Scale
}

// IsLike reports whether a model would do about as well in either.
func (c Calibration) IsLike(other Calibration) bool {
	return c.Scale < 1.5*other.Scale && other.Scale < 1.5*c.Scale && math.Abs(c.Centre-other.Centre) < other.Scale
}

// Gauge tells outliers from the running size of an error.
type Gauge struct {
	Variance float64
	// Run counts the outliers and missing samples in a row. From MaxRun on, a mild outlier makes it
	// MaxRun, a gross one makes it SpentRun, and a missing sample leaves it as it is.
	Run int
}

// NewPast returns the past of a filter that has seen nothing, in units that leave samples as they are.
func (s Shape) NewPast() Past {
	depths := s.Depths()
	p := Past{Sources: make([]Source, len(depths)), Forecasts: make([]float64, s.Horizon-1)}
	for k, depth := range depths {
		p.Sources[k] = Source{Calibration{Scale: 1}, Gauge{Variance: 1}, make([]float64, depth)}
	}
	return p
}

// CopyFrom makes p equal to src without sharing memory.
func (p *Past) CopyFrom(src *Past) {
	for k := range p.Sources {
		to, from := &p.Sources[k], &src.Sources[k]
		to.Calibration, to.Gauge = from.Calibration, from.Gauge
		copy(to.Line, from.Line)
	}
	p.Held = src.Held
	copy(p.Forecasts, src.Forecasts)
}

// Apply makes a change, but for its effect on the model. limit is Shape.Limit.
func (p *Past) Apply(c Change, limit float64) {
	if c.Kind == Restart {
		p.restart(c.Source, c.Units)
		return
	}
	source := &p.Sources[c.Source]
	convert := func(u float64) float64 {
		return min(max((u*source.Scale+source.Centre-c.Units.Centre)*c.Units.Gain(), -limit), limit)
	}
	for i, u := range source.Line {
		source.Line[i] = convert(u)
	}
	if c.Source == Target {
		p.Held = convert(p.Held)
	}
	// The line may have been clipped in the old units, so the gauge is set to believe the next samples.
	source.Calibration, source.Gauge = c.Units, Gauge{Variance: 1, Run: SpentRun}
}

// Hold gives a source units, and a past in which it has stood at a sample, or at its centre if that is missing.
// Its gauge stays, but is set to believe the next samples. limit is Shape.Limit.
func (p *Past) Hold(k int, sample float64, units Calibration, limit float64) {
	if sample-sample != 0 {
		sample = units.Centre
	}
	source, u := &p.Sources[k], min(max((sample-units.Centre)*units.Gain(), -limit), limit)
	source.Calibration, source.Run = units, SpentRun
	for i := range source.Line {
		source.Line[i] = u
	}
	if k != Target {
		return
	}
	p.Held = u
	for i := range p.Forecasts {
		p.Forecasts[i] = sample
	}
}

func (p *Past) restart(k int, units Calibration) {
	source := &p.Sources[k]
	source.Calibration, source.Gauge = units, Gauge{Variance: 1}
	clear(source.Line)
	if k != Target {
		return
	}
	p.Held = 0
	for i := range p.Forecasts {
		p.Forecasts[i] = units.Centre
	}
}
