//go:build cuda && cgo && linux && amd64

package driver

// #include <cuda.h>
import "C"

import (
	"math"
	"unsafe"

	"gorgonia.org/cu"
)

// Kernel is a function of a module.
type Kernel struct {
	handle cu.Function
	doing  string
	// The binding reads 8 bytes through a pointer for each argument.
	slots    []Argument
	pointers []unsafe.Pointer
}

// Kernel finds a function by name.
func (m Module) Kernel(name string) (*Kernel, error) {
	handle, err := m.handle.Function(name)
	if err != nil {
		return nil, Explain("finding kernel "+name, err)
	}
	return &Kernel{handle: handle, doing: "launching " + name}, nil
}

// Argument is a kernel's argument. One of four bytes is in the low half, which comes first in memory.
type Argument = uint64

// Int passes an int.
func Int(v int) Argument { return Argument(uint32(v)) }

// Float passes a float.
func Float(v float64) Argument { return Argument(math.Float32bits(float32(v))) }

// Address passes a pointer.
func Address(p Pointer) Argument { return Argument(p) }

// Grid is the size of a launch.
type Grid struct{ Blocks, Threads, SharedBytes int }

// Resident returns how many blocks of a grid one multiprocessor holds at a time.
func (k *Kernel) Resident(g Grid) (int, error) {
	var blocks C.int
	// A cu.Function is its handle and nothing else.
	handle := *(*C.CUfunction)(unsafe.Pointer(&k.handle))
	result := C.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle, C.int(g.Threads), C.size_t(g.SharedBytes))
	return int(blocks), check("reading a kernel's occupancy", result)
}

// Launch queues a kernel.
func (s Stream) Launch(k *Kernel, g Grid, arguments ...Argument) error {
	k.slots, k.pointers = append(k.slots[:0], arguments...), k.pointers[:0]
	for i := range k.slots {
		k.pointers = append(k.pointers, unsafe.Pointer(&k.slots[i]))
	}
	return Explain(k.doing, k.handle.Launch(g.Blocks, 1, 1, g.Threads, 1, 1, g.SharedBytes, s.handle, k.pointers))
}
