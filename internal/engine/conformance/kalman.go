package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// paired is a Kalman filter of complex weights.
func paired(inputs, lags int) backend.Shape {
	return backend.Shape{Rule: backend.Kalman, Linear: true, Paired: true, Taps: backend.PairedTaps(inputs, lags), Horizon: 1, Limit: 1e4}
}

// kalmanCases give the Kalman rule the checks that the others have, on each kernel that runs it.
func kalmanCases(size Size) (cases []Case) {
	const rule = backend.Kalman
	add := func(group string, run func(backend.Factory, backend.Shape, Size) error, shapes ...backend.Shape) {
		for _, s := range shapes {
			cases = append(cases, Case{group + "/" + describe(s), func(f backend.Factory) error { return run(f, s, size) }})
		}
	}
	small, large := wired(rule, 14, 2, 2), wired(rule, 130, 0, 8)
	add("steps", checkKalmanSteps, small, wired(rule, 64, 0, 8), forecasting(wired(rule, 33, 0, 3), 3), large,
		paired(1, 32), paired(1, 3), paired(2, 17), paired(2, 21))
	add("centred", checkCentred, centred(wired(rule, 9, 2, 2), backend.Explained))
	add("reset", checkReset, small, large, paired(1, 66))
	add("feeding", checkFeeding, small, paired(1, 4))
	add("lengths", checkLengths, small)
	add("hard", checkHardChannels, wired(rule, 16, 0, 8))
	add("covariance", checkCovariance, wired(rule, size.pick(12, 24), 1, 4))
	if size == Full {
		add("mse", checkMSE, wired(rule, 24, 0, 4))
	}
	return cases
}

// kalmanScenarios make each guard of the Kalman rule fire.
var kalmanScenarios = slices.Concat(scenarios[:5], []scenario{
	{"missing target", func(s stage) { *s.target(0), *s.target(2) = missing, float32(math.Inf(-1)) }},
	{"first sample missing", func(s stage) {
		s.Clear()
		*s.target(0) = missing
	}},
	{"wander at its floor", func(s stage) {
		clear(s.W)
		s.filter().Gamma, s.filter().Rate, s.filter().Ridge = 0, 1, 64
	}},
	{"no wander", func(s stage) { s.filter().Gamma, s.filter().Rate = 0, 0 }},
	{"loud noise", func(s stage) { s.Delta, s.filter().Gamma = 100, 0.25 }},
	{"outlier in the target", func(s stage) { *s.target(0) = 1e6 }},
	{"noise at its floor", func(s stage) {
		s.predict(0)
		*s.target(0), s.Delta = 0, backend.NoiseFloor
	}},
	{"negative doubt", func(s stage) {
		floats.Scale(0.5, s.S)
		s.Delta = 100
	}},
	{"new units for the target", func(s stage) { s.change(1, backend.Target, backend.Relearn, 0.5, 2) }},
})

func checkKalmanSteps(factory backend.Factory, shape backend.Shape, _ Size) error {
	return compareModes(factory, shape, kalmanScenarios)
}

// checkCovariance wants the covariance still positive definite after a clean tone, which leaves most directions in full
// doubt and two in next to none. The filter has no wander but that which guards against rounding.
func checkCovariance(factory backend.Factory, shape backend.Shape, size Size) error {
	spec, rng := newSpec(shape, 4), rand.New(rand.NewPCG(5, 5))
	in := make([]float32, size.pick(500, 20_000)*spec.Channels)
	for i := range spec.Filters {
		f, pace := &spec.Filters[i], rng.Float64()
		f.Forget, f.Gamma, f.Rate, f.Ridge = 1-1.0/65536, 0, 0, 100
		for t := range len(in) / spec.Channels {
			row := in[t*spec.Channels:]
			row[f.Inputs[0]], row[f.Target] = float32(math.Sin(pace*float64(t))), float32(math.Cos(pace*float64(t)))
		}
	}
	o, err := trial{spec: spec, in: in}.run(factory)
	if err != nil {
		return err
	}
	for k, st := range o.states {
		// This is the covariance as the next step will use it.
		covariance := mat.NewSymDense(len(st.W), nil)
		for i, s := range st.S {
			for j := range i + 1 {
				covariance.SetSym(i, j, -st.Decay*st.Matrix[i*(i+1)/2+j]-st.P[i]*st.P[j])
			}
			covariance.SetSym(i, i, covariance.At(i, i)+s*(1+backend.RoundingWander))
		}
		if st.Resets > 0 || !new(mat.Cholesky).Factorize(covariance) {
			return fmt.Errorf("filter %d has had %d resets, and its covariance may not be positive definite", k, st.Resets)
		}
	}
	return nil
}
