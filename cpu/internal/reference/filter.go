package reference

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

type filter struct {
	backend.State
	shape    backend.Shape
	wiring   backend.Filter
	features backend.FeatureMap
	// saved keeps the past while the filter runs ahead.
	saved backend.Past
	// x holds the taps. z holds the features, or under a dictionary rule the kernel of x and each centre.
	x, z []float64
	// q, u and v are scratch.
	q, u, v []float64
}

func newFilter(shape backend.Shape, wiring backend.Filter, features backend.FeatureMap) *filter {
	m := shape.Features()
	return &filter{
		State: shape.NewState(true), shape: shape, wiring: wiring, features: features, saved: shape.NewPast(),
		x: make([]float64, len(shape.Taps)), z: make([]float64, m), q: make([]float64, m),
	}
}

// result is a filter's values in one row of Block.Out, Scores and Deviations.
type result struct{ out, score, deviation float32 }

// step takes one row of samples.
func (f *filter) step(row []float32, mode backend.Mode) result {
	for k, channel := range f.wiring.Inputs {
		f.feedInput(&f.Sources[1+k], row[channel])
	}
	target := &f.Sources[backend.Target]
	deviation := clamp(math.Sqrt(target.Variance)*target.Scale, math.MaxFloat32)

	y, prediction, healthy := f.forecast(f.shape.Finish == backend.Explained && mode != backend.Ahead)
	if mode == backend.Ahead {
		push(target.Line, y)
		return result{out: prediction, deviation: float32(deviation)}
	}

	sample := row[f.wiring.Target]
	d, present := f.calibrate(sample, target.Calibration)
	if present && mode == backend.Learning {
		healthy = f.learn(f.x, d, y) && healthy
	}
	impulse, score := f.feedTarget(d, y, present)
	if !healthy {
		// The units, gauges and delay lines are finite by construction, and stay.
		f.Clear()
		f.Resets++
	}
	return result{f.finish(sample, prediction, impulse), float32(score), float32(deviation)}
}

// forecast returns the prediction y that the model learns from, and the one for this row in the signal's units.
func (f *filter) forecast(explained bool) (y float64, prediction float32, healthy bool) {
	// The forecast is for the row that is Horizon−1 rows on. The model learns from the taps of this row.
	x, units := f.readTaps(f.shape.Horizon-1), f.Sources[backend.Target].Calibration
	var later float64
	if f.shape.Centred {
		y, later, healthy = f.predictCentred(x, explained)
	} else {
		y, healthy = f.predict(x)
		later = y
	}
	if explained {
		units.Centre = 0
	}
	forecast := float32(clamp(later*units.Scale+units.Centre, math.MaxFloat32))
	if f.shape.Horizon > 1 {
		y, healthy = f.predict(f.readTaps(0))
	}
	return y, float32(push(f.Forecasts, float64(forecast))), healthy
}

// readTaps sets x for the row that is the given number of rows on.
func (f *filter) readTaps(ahead int) []float64 {
	for j, tap := range f.shape.Taps {
		age := tap.Lag - ahead
		if tap.Source == backend.Target {
			// This row's target has yet to enter its line.
			age--
		}
		f.x[j] = f.Sources[tap.Source].Line[age]
	}
	return f.x
}

// finish returns the job's output for a row.
func (f *filter) finish(sample, prediction float32, impulse bool) float32 {
	present := finite(float64(sample))
	switch {
	case f.shape.Finish == backend.Repaired && present && !impulse:
		return sample
	case f.shape.Finish == backend.Residual && present:
		return float32(clamp(float64(sample)-float64(prediction), math.MaxFloat32))
	case f.shape.Finish == backend.Residual:
		return float32(math.NaN())
	}
	return prediction
}

// predict sets z and returns y = w·z, plus x[0] if the model learns the change.
// A sum that is not finite counts as 0, and is reported.
func (f *filter) predict(x []float64) (y float64, healthy bool) {
	if f.shape.Rule.HasDictionary() {
		f.z = f.kernels(f.z, x)
		y = floats.Dot(f.Dictionary.Coefficients, f.z)
	} else {
		f.mapFeatures(x)
		y = floats.Dot(f.W, f.z)
	}
	if healthy = finite(y); !healthy {
		y = 0
	}
	if f.shape.Change {
		y += x[0]
	}
	return clamp(y, f.shape.Limit), healthy
}

// learn updates the model from the target d and the prediction y. It returns false if it sees that the
// model has turned non-finite; what it misses shows in the next prediction.
func (f *filter) learn(x []float64, d, y float64) bool {
	if !f.shape.Centred {
		return f.update(x, d, y, terms{f.wiring.Forget, f.wiring.Gamma * f.wiring.Gamma, f.wiring.Ridge})
	}
	healthy := f.update(x, d, y, f.addToMeans(d, d-y))
	approach(f.Smooth, f.W, f.wiring.Smoothing)
	return healthy
}

// rate is η.
func (f *filter) rate() float64 {
	if f.shape.Capped {
		return f.wiring.Rate / max(f.wiring.Rate*floats.Dot(f.z, f.z), 1)
	}
	return f.wiring.Rate
}

func (f *filter) update(x []float64, d, y float64, t terms) bool {
	e := d - y
	switch f.shape.Rule {
	case backend.Cauchy:
		widening := max(1, f.shape.Widening*f.Sources[backend.Target].Variance/t.gamma2)
		return f.conjugateGradient(e, 2/(t.gamma2+e*e/widening), t)
	case backend.Squared:
		return f.conjugateGradient(e, 1, t)
	case backend.Kalman:
		return f.kalman(e)
	case backend.LMS:
		floats.AddScaled(f.W, f.rate()*e, f.z)
	case backend.Correntropy:
		floats.AddScaled(f.W, f.rate()*gaussian(e*e, f.wiring.Gamma)*e, f.z)
	case backend.ControlRegress:
		f.control(min(math.Abs(e), backend.ControlCap), -sign(e))
	case backend.ControlClassify:
		f.control(min(max(1-sign(d)*y, 0), 1), -sign(d))
	case backend.QKRLS:
		f.qkrls(x, e)
	case backend.KRMC:
		f.krmc(x, e)
	case backend.KLMS:
		f.klms(x, e)
	case backend.KRLS:
		f.krls(x, e)
	case backend.KCG:
		f.kcg(x, e)
	}
	return true
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func clamp(v, limit float64) float64 { return min(max(v, -limit), limit) }

// gaussian returns exp(−d²/2σ²).
func gaussian(d2, sigma float64) float64 { return math.Exp(-d2 / (2 * sigma * sigma)) }
