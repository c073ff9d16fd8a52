package reference

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/backend"
)

type filter struct {
	backend.State
	shape    backend.Shape
	wiring   backend.Filter
	features backend.FeatureMap
	// z holds the features, or under a dictionary rule the kernel of x and each centre.
	z []float64
	// q, u and v are scratch.
	q, u, v []float64
}

func newFilter(shape backend.Shape, wiring backend.Filter, features backend.FeatureMap) *filter {
	m := shape.Features()
	return &filter{
		State: shape.NewStates(1, true)[0], shape: shape, wiring: wiring, features: features,
		z: make([]float64, m), q: make([]float64, m),
	}
}

// step takes one row of samples and returns the values for Block.Out and Block.Scores.
func (f *filter) step(row []float32, frozen bool) (out, score float32) {
	for k, channel := range f.wiring.Inputs {
		f.feedInput(k, row[channel])
	}

	// The forecast reads the newest lags. The model learns from those that are a horizon before the target.
	x := f.Line[:f.shape.Inputs()]
	forecast, healthy := f.predict(x)
	y := forecast
	if f.shape.Horizon > 1 {
		x = f.Line[f.shape.Horizon-1:]
		y, healthy = f.predict(x)
	}

	d, present := f.calibrate(row[f.wiring.Target], f.Target.Calibration)
	if present && !frozen {
		healthy = f.learn(x, d, y) && healthy
	}
	if f.shape.Sources == 0 {
		score = float32(f.feedTarget(d, y, present))
	}
	if !healthy {
		f.reset()
	}
	return float32(clamp(forecast*f.Target.Scale+f.Target.Centre, math.MaxFloat32)), score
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
	e := d - y
	switch f.shape.Rule {
	case backend.Cauchy:
		return f.conjugateGradient(e, 2/(f.wiring.Gamma*f.wiring.Gamma+e*e))
	case backend.Squared:
		return f.conjugateGradient(e, 1)
	case backend.LMS:
		floats.AddScaled(f.W, f.wiring.Rate*e, f.z)
	case backend.Correntropy:
		floats.AddScaled(f.W, f.wiring.Rate*gaussian(e*e, f.wiring.Gamma)*e, f.z)
	case backend.ControlRegress:
		f.control(min(math.Abs(e), backend.ControlCap), -sign(e))
	case backend.ControlClassify:
		f.control(min(max(1-sign(d)*y, 0), 1), -sign(d))
	case backend.QKRLS:
		f.qkrls(x, e)
	case backend.KRMC:
		f.krmc(x, e)
	}
	return true
}

// reset clears the model. The calibration, gauges and delay lines are finite by construction, and stay.
func (f *filter) reset() {
	clear(f.Matrix)
	clear(f.W)
	clear(f.S)
	clear(f.P)
	f.Delta = 0
	f.Dictionary = backend.Dictionary{}
	f.Resets++
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func clamp(v, limit float64) float64 { return min(max(v, -limit), limit) }

// gaussian returns exp(−d²/2σ²).
func gaussian(d2, sigma float64) float64 { return math.Exp(-d2 / (2 * sigma * sigma)) }
