//go:build !(cuda && cgo && linux && amd64)

package gpu_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/gpu"
	"github.com/rffbank/rffbank/internal/engine/backend"
)

func TestEveryCallSaysHowToBuildTheBackendIn(t *testing.T) {
	_, errNew := gpu.New(backend.Spec{}, nil, 1)
	_, errDevices := gpu.Devices()
	_, errMeasure := gpu.Measure(0)
	for _, err := range []error{errNew, errDevices, errMeasure} {
		assert.ErrorContains(t, err, "not built in")
		assert.ErrorContains(t, err, "-tags cuda")
	}
}
