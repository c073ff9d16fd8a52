//go:build cuda && cgo && linux && amd64

package gpu

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/cpu"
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
