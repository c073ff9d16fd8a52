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
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/engine/launch"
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

// shapesFor returns shapes that a kernel takes: one that fills it with features and taps, and one that leaves room.
func shapesFor(v launch.Variant) []backend.Shape {
	full, part := ownPast(v.Features, 8), ownPast(v.Features-3, 5)
	switch v.Lines {
	case launch.LinearLines:
		full, part = fromInputs(v.Features, 1, v.Features-1), fromInputs(8, 2, 2)
		part.Taps = append(part.Taps, backend.Tap{Lag: 1}, backend.Tap{Lag: 3}, backend.Tap{Lag: launch.RingWords - 20})
		part.Cosines = 0
	case launch.AnyLines, launch.RingLines:
		part.Taps, part.Horizon = backend.OwnPast(5, 2), 2
	case launch.ChipLines:
		full, part = fromInputs(v.Features, 16, 2), fromInputs(v.Features-3, 1, 2)
		part.Taps, part.Cosines = append(backend.OwnPast(3, 1), part.Taps...), part.Cosines-3
	case launch.CentredLines:
		full, part = fromInputs(v.Features, 4, min(v.Features, launch.ChipTaps)/4), fromInputs(min(v.Features-1, 5), 1, min(v.Features-2, 4))
		full.Cosines, full.Linear = v.Features, false
		full.Centred, part.Centred = true, true
	}
	if v.Model == launch.Free {
		full.Rule, part.Rule = backend.ControlRegress, backend.ControlRegress
	}
	if v.Model.Runs(backend.Kalman) {
		full.Rule, part.Rule = backend.Kalman, backend.Kalman
	}
	return []backend.Shape{full, part}
}

// The suite knows nothing of the kernels, so its shapes need not reach them all. This runs each one full and
// part-filled, for few enough steps that float32 keeps four digits.
func TestEveryKernelFollowsTheReferenceInAnyBlocks(t *testing.T) {
	needGPU(t)
	for _, v := range launch.Variants() {
		t.Run(v.Name(), func(t *testing.T) {
			t.Setenv(launch.KernelVariable, v.Name())
			for _, shape := range shapesFor(v) {
				spec := specOf(shape, v.BlockFilters()+1)
				const rows = 4
				in := noise(rows * spec.Channels)
				reference := cpu.New(spec, 1, cpu.Float64)
				want := run(t, reference, spec, in, rows)
				require.NoError(t, reference.Close())
				device := open(t, spec, nil, defaultSizes)
				require.Contains(t, device.Describe(), v.Name())
				got := run(t, device, spec, in, rows)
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
