//go:build cuda && cgo && linux && amd64

package gpu

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

func TestASampleMayBeFartherFromItsCentreThanTheLargestFloat32(t *testing.T) {
	needGPU(t)
	spec := specOf(ownPast(12, 3), 1)
	spec.Filters[0].Threshold = 1000
	states := statesOf(spec)
	states[0].Sources[backend.Target].Calibration = backend.Calibration{Centre: -3e38, Scale: backend.MaxScale}
	b := open(t, spec, nil, defaultSizes)
	require.NoError(t, b.Import(everyFilter(spec), states))
	got := run(t, b, spec, []float32{3e38}, 1)
	assert.InEpsilon(t, 6e38/backend.MaxScale, got.states[0].Held, 1e-6)
}
