//go:build cuda && cgo && linux && amd64

package gpu

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/gpu/internal/sim"
	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/internal/conformance"
	"github.com/rffbank/rffbank/internal/launch"
)

var full = flag.Bool("full", false, "run the full conformance suite on the simulated driver too")

func TestConformance(t *testing.T) {
	needGPU(t)
	size := conformance.Full
	if testing.Short() || sim.Loaded() && !*full {
		size = conformance.Tiny
	}
	for _, c := range conformance.Cases(size) {
		t.Run(c.Name, func(t *testing.T) {
			require.NoError(t, c.Run(func(spec backend.Spec) (backend.Backend, error) { return New(spec, nil, 2) }))
		})
	}
}

// shapeFor returns a shape that a kernel is chosen for, with the given number of features.
func shapeFor(t *testing.T, v launch.Variant, features int) backend.Shape {
	t.Helper()
	s := ownPast(features, 8)
	if v.Model == launch.Free {
		s.Rule = backend.ControlRegress
	}
	for _, s.Horizon = range []int{1, 2} {
		s.Taps = backend.OwnPast(8, s.Horizon)
		if chosen, _ := launch.Choose(s); chosen == v {
			return s
		}
	}
	require.FailNow(t, "no shape chooses "+v.Name())
	return s
}

// The suite knows nothing of the kernels, so its shapes need not reach them all. This runs each one full and
// part-filled, for few enough steps that float32 keeps four digits.
func TestEveryKernelFollowsTheReferenceInAnyBlocks(t *testing.T) {
	needGPU(t)
	for _, v := range launch.Variants() {
		t.Run(v.Name(), func(t *testing.T) {
			for _, features := range []int{v.Features, v.Features - 3} {
				spec := specOf(shapeFor(t, v, features), v.BlockFilters()+1)
				const rows = 4
				in := noise(rows * spec.Channels)
				reference := cpu.NewReference(spec, 1)
				want := run(t, reference, spec, in, rows)
				require.NoError(t, reference.Close())
				got := run(t, open(t, spec, nil, defaultSizes), spec, in, rows)
				assertNear(t, widen(want.out), widen(got.out), 1e-4, "output")
				for i, st := range got.states {
					assertNear(t, want.states[i].W, st.W, 1e-4, "w")
					assertNear(t, want.states[i].Matrix, floats.ScaleTo(make([]float64, len(st.Matrix)), st.Decay, st.Matrix), 1e-4, "R")
				}
				assert.True(t, got.equal(run(t, open(t, spec, nil, defaultSizes), spec, in, 1)), "blocks of one differ")
			}
		})
	}
}
