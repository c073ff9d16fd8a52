//go:build cuda && cgo && linux && amd64

package gpu

import (
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/gpu/internal/sim"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

// smallest cuts work finely: a wave to a tile, and a few states to a batch. A card's wave has thousands of filters,
// and each batch is a wait for it.
var smallest = sizes{slabWords: defaultSizes.slabWords, tileSteps: 1, launchWork: defaultSizes.launchWork, batchWords: 2000, copyWords: 16}

// needGPU returns the usable devices. If there are none it skips the test, unless RFFBANK_REQUIRE_GPU says that
// there must be one. On the simulated driver, the test must also free all that it makes.
func needGPU(t *testing.T) (usable []Device) {
	t.Helper()
	devices, err := Devices()
	if err != nil {
		require.Empty(t, os.Getenv("RFFBANK_REQUIRE_GPU"), err.Error())
		t.Skip(err)
	}
	if sim.Loaded() {
		held := sim.Get(sim.Held)
		t.Cleanup(func() { assert.Equal(t, held, sim.Get(sim.Held), "objects were left in the driver") })
	}
	for _, d := range devices {
		if d.Unusable == "" {
			usable = append(usable, d)
		}
	}
	return usable
}

func needSimulator(t *testing.T) {
	t.Helper()
	needGPU(t)
	if !sim.Loaded() {
		t.Skip("this needs the simulated driver")
	}
}

func ownPast(features, lags int) backend.Shape {
	return backend.Shape{Cosines: features - lags - 1, Linear: true, Taps: backend.OwnPast(lags, 1), Horizon: 1, Change: true, Limit: 1e4}
}

func fromInputs(features, inputs, lags int) backend.Shape {
	return backend.Shape{Cosines: features - inputs*lags - 1, Linear: true, Taps: backend.FromInputs(inputs, lags), Horizon: 1, Limit: 1e4}
}

// specOf gives filter i channel i for its target, and the next channels for any inputs.
// Each few filters have a feature map of their own.
func specOf(shape backend.Shape, filters int) backend.Spec {
	inputs := shape.Sources() - 1
	spec := backend.Spec{Shapes: []backend.Shape{shape}, Channels: filters + inputs, Filters: make([]backend.Filter, filters)}
	const maps = 4
	for seed := range uint64(maps) {
		spec.Maps = append(spec.Maps, backend.NewFeatureMap(shape, seed, 3))
	}
	params := backend.Params{Forget: 0.96875, Gamma: 0.5, Ridge: 1.0 / 16, Threshold: 2, Centring: 0.125, Smoothing: 0.5}
	for i := range spec.Filters {
		spec.Filters[i] = backend.Filter{Target: i, Inputs: backend.Consecutive(i+1, i+1+inputs), Map: i * maps / filters, Params: params}
	}
	return spec
}

func everyFilter(spec backend.Spec) []int { return backend.Consecutive(0, len(spec.Filters)) }

func statesOf(spec backend.Spec) []backend.State { return spec.NewStates(everyFilter(spec), true) }

func noise(n int) []float32 {
	rng, v := rand.New(rand.NewPCG(1, uint64(n))), make([]float32, n)
	for i := range v {
		v[i] = float32(rng.NormFloat64())
	}
	return v
}

func open(t *testing.T, spec backend.Spec, devices []int, sizes sizes) *split {
	t.Helper()
	b, err := newSplit(spec, devices, 2, sizes)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, b.Close()) })
	return b
}

func blockOf(spec backend.Spec, rows int) backend.Block {
	n := rows * len(spec.Filters)
	return backend.Block{Rows: rows, In: noise(rows * spec.Channels), Out: make([]float32, n), Scores: make([]float32, n)}
}

type result struct {
	out, scores []float32
	states      []backend.State
}

// equal is false if either side has a NaN. It prints no difference, which could be of millions of values.
func (r result) equal(other result) bool { return reflect.DeepEqual(r, other) }

// run steps a backend over the input, in blocks of the given rows.
func run(t *testing.T, b backend.Backend, spec backend.Spec, in []float32, rows int) result {
	t.Helper()
	all, n := len(in)/spec.Channels, len(spec.Filters)
	r := result{make([]float32, all*n), make([]float32, all*n), statesOf(spec)}
	for from := 0; from < all; from += rows {
		to := min(from+rows, all)
		require.NoError(t, b.Step(backend.Block{
			Rows: to - from, In: in[from*spec.Channels : to*spec.Channels], Out: r.out[from*n : to*n], Scores: r.scores[from*n : to*n],
		}))
	}
	require.NoError(t, b.Export(everyFilter(spec), r.states))
	return r
}

func widen(v []float32) []float64 {
	wide := make([]float64, len(v))
	for i := range v {
		wide[i] = float64(v[i])
	}
	return wide
}

// assertNear allows each value a share of the largest wanted. A NaN fails.
func assertNear(t *testing.T, want, got []float64, share float64, name string) {
	t.Helper()
	require.Len(t, got, len(want), name)
	tolerance := share * floats.Norm(want, math.Inf(1))
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance) {
			t.Errorf("%s[%d] is %.9g, want %.9g within %.2g", name, i, got[i], want[i], tolerance)
			return
		}
	}
}

// withSecondShape gives every third filter another shape.
func withSecondShape(spec backend.Spec) backend.Spec {
	second := ownPast(20, 9)
	spec.Shapes, spec.Maps = append(spec.Shapes, second), append(spec.Maps, backend.NewFeatureMap(second, 0, 3))
	for i := 0; i < len(spec.Filters); i += 3 {
		spec.Filters[i].Shape, spec.Filters[i].Map = 1, len(spec.Maps)-1
	}
	return spec
}
