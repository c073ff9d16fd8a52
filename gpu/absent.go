//go:build !(cuda && cgo && linux && amd64)

package gpu

import (
	"errors"

	"github.com/rffbank/rffbank/internal/backend"
)

var errNotBuiltIn = errors.New("the GPU backend is not built in: on linux/amd64 with a C compiler, " +
	"run `make cuda`, or build with CGO_ENABLED=1, -tags cuda and the CUDA headers on CGO_CFLAGS")

func newBackend(backend.Spec, []int) (backend.Backend, error) { return nil, errNotBuiltIn }

func listDevices() ([]Device, error) { return nil, errNotBuiltIn }

func measure(int) (Ceilings, error) { return Ceilings{}, errNotBuiltIn }
