//go:build !(cuda && cgo && linux && amd64)

package gpu

import (
	"errors"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

// BuiltIn says whether the program has the backend.
const BuiltIn = false

var errNotBuiltIn = errors.New("the GPU backend is not built in; `make cuda` adds it (-tags cuda, on linux/amd64), as `make cuda-wheel` does for Python")

func newBackend(backend.Spec, []int, int) (backend.Backend, error) { return nil, errNotBuiltIn }

func newCanceller(leak.Spec, []int, func() leak.Algebra[float32]) (leak.Canceller, error) {
	return nil, errNotBuiltIn
}

func listDevices([]int) ([]Device, error) { return nil, errNotBuiltIn }

func measure(int) (Ceilings, error) { return Ceilings{}, errNotBuiltIn }

func firstUsable(int) ([]int, error) { return nil, errNotBuiltIn }
