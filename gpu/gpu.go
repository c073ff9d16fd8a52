// Package gpu is the CUDA backend.
//
// It is built in with -tags cuda, on linux/amd64 with cgo. Such a program still starts on a machine with no
// NVIDIA driver: the driver is loaded on first use, and each call says why no GPU can be used.
// In any other build, each call says how to get one that has the backend.
package gpu

import (
	"errors"
	"time"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/leak"
)

var (
	// ErrMismatch is within the error of a kernel that failed the check of its first use.
	ErrMismatch = errors.New("its results differ from the CPU's")
	// ErrNoRoom is within the error of a device that has too little memory.
	ErrNoRoom = errors.New("use fewer filters or features, or other GPUs")
)

// New returns a backend that splits the filters of spec among the devices with the given indices, or among
// all usable ones if there are none. The split does not change any result. Memory that is not pinned is
// copied by the given number of threads. The first use of a kernel on a device checks a few steps against the CPU.
//
// The backend is also a [backend.Pinner] and a [Timed].
func New(spec backend.Spec, devices []int, threads int) (backend.Backend, error) {
	return newBackend(spec, devices, threads)
}

// Device is a GPU that the driver reports.
type Device struct {
	Index int
	Name  string
	// Major and Minor are the compute capability.
	Major, Minor    int
	Multiprocessors int
	// TotalMemory and FreeMemory are in bytes. FreeMemory is 0 if the device is unusable.
	TotalMemory, FreeMemory int64
	// Driver is the newest CUDA version that the driver supports, such as "12.9".
	Driver string
	// Unusable says why the backend cannot run on the device. It is empty if it can.
	Unusable string
}

// Devices lists the GPUs with the given indices, or all if there are none. It touches no other.
// If none can be used the error says why, and the list has those that were found.
func Devices(indices ...int) ([]Device, error) { return listDevices(indices) }

// FirstUsable returns the indices of up to n usable GPUs, and at least one. It touches none after the last.
func FirstUsable(n int) ([]int, error) { return firstUsable(max(n, 1)) }

// Ceilings are the rates, each a second, that bound any kernel on a device.
type Ceilings struct {
	// MultiplyAdds counts float32 fused multiply-adds.
	MultiplyAdds float64
	// MemoryBytes counts bytes read from and written to device memory.
	MemoryBytes float64
	// LinkBytes counts bytes copied one way between pinned host memory and the device, in the slower direction.
	LinkBytes float64
}

// Measure times small kernels and copies on the device with the given index. Each is repeated for
// about a tenth of a second.
func Measure(device int) (Ceilings, error) { return measure(device) }

// NewCanceller returns a canceller whose targets are split among the devices, as in New. The work that they share
// is done on the host, by the given algebra: it is one long chain of small steps, and does not grow with the targets.
//
// The canceller is also a [backend.Pinner] and a [Timed].
func NewCanceller(spec leak.Spec, devices []int, newAlgebra func() leak.Algebra[float32]) (leak.Canceller, error) {
	return newCanceller(spec, devices, newAlgebra)
}

// Timed is what work on a GPU has beyond its contract.
type Timed interface {
	// KernelTime is the device time spent in kernels so far, on the busiest device.
	KernelTime() time.Duration
	// Describe names the devices, and the kernels that run on them.
	Describe() string
}
