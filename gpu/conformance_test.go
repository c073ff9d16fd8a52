//go:build cuda && cgo && linux && amd64

package gpu

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/gpu/internal/sim"
	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/internal/conformance"
)

// needGPU skips a test on a machine with no usable GPU, unless RFFBANK_REQUIRE_GPU says that there must be one.
func needGPU(t *testing.T) {
	t.Helper()
	if _, err := Devices(); err != nil {
		require.Empty(t, os.Getenv("RFFBANK_REQUIRE_GPU"), err.Error())
		t.Skip(err)
	}
}

func TestConformance(t *testing.T) {
	needGPU(t)
	size := conformance.Full
	if sim.Loaded() {
		size = conformance.Tiny
	}
	for _, c := range conformance.Cases(size) {
		t.Run(c.Name, func(t *testing.T) {
			require.NoError(t, c.Run(func(spec backend.Spec) (backend.Backend, error) { return New(spec, nil) }))
		})
	}
}
