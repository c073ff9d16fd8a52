//go:build cuda && cgo && linux && amd64

package gpu

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/cpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/conformance"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

func TestCancellerConforms(t *testing.T) {
	needGPU(t)
	size := conformance.Full
	if testing.Short() {
		size = conformance.Tiny
	}
	for _, c := range conformance.LeakCases(size) {
		t.Run(c.Name, func(t *testing.T) {
			require.NoError(t, c.Run(func(spec leak.Spec) (leak.Canceller, error) { return NewCanceller(spec, nil, cpu.NewAlgebra) }))
		})
	}
}

func TestTilesAndPinningChangeNoBitOfACanceller(t *testing.T) {
	needGPU(t)
	const channels, rows = 41, 150
	// The reference parts the targets, and the second block starts within a run.
	columns := append(backend.Consecutive(0, 20), backend.Consecutive(21, channels)...)
	spec := leak.Spec{
		Plan:    leak.NewPlan(1, []leak.Basis{{Taps: backend.FromInputs(1, 3)}}, []leak.Candidate{{Forget: 0.99, Ridge: 0.01, Handicap: 1}}),
		Columns: []int{20}, Targets: leak.Wiring{In: columns, Out: columns}, Threads: 1,
	}
	outcome := func(sizes sizes, pinned bool) []float32 {
		device, err := newTargets(spec, nil, sizes)
		require.NoError(t, err)
		c, words := leak.New(spec, cpu.NewAlgebra, device), make([]float32, 2*rows*channels)
		if pinned {
			words, err = device.NewBuffer(len(words))
			require.NoError(t, err)
		}
		b := leak.Block{Rows: rows, In: words[:rows*channels], Out: words[rows*channels:], Channels: channels, Width: channels}
		copy(b.In, checkSignal(0, rows, channels))
		c.SetUnits(0, backend.Calibration{Scale: 1})
		require.NoError(t, c.Step(b.Cut(0, 7), true))
		require.NoError(t, c.Step(b.Cut(7, rows), true))
		require.Equal(t, pinned, device.shards[0].out.staged == nil)
		require.NoError(t, c.Close())
		require.NotEqual(t, b.In[len(b.In)-1], b.Out[len(b.Out)-1])
		return b.Out
	}
	want := outcome(defaultSizes, false)
	require.Equal(t, want, outcome(smallest, false))
	require.Equal(t, want, outcome(smallest, true))
}
