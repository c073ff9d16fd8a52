//go:build cuda && cgo && linux && amd64

package driver

// #include <cuda.h>
import "C"

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"gorgonia.org/cu"
)

// WordBytes is the size of a word: a float32, which is the unit of all sizes here.
const WordBytes = 4

// Pointer is an address in device memory. The zero value is null.
type Pointer cu.DevicePtr

// At returns the address of a word.
func (p Pointer) At(word int) Pointer { return p + Pointer(word*WordBytes) }

// FreeBytes returns the memory that the device has free.
func (c *Context) FreeBytes() (int64, error) {
	free, _, err := cu.MemInfo()
	return free, Explain("reading the free memory", err)
}

// Allocate returns device memory, or null for no words.
func (c *Context) Allocate(words int) (Pointer, error) {
	if words == 0 {
		return 0, nil
	}
	p, err := cu.MemAlloc(int64(words) * WordBytes)
	if err != nil {
		return 0, Explain(fmt.Sprintf("allocating %d bytes of device memory", words*WordBytes), err)
	}
	c.undo = append(c.undo, func() error { return cu.MemFree(p) })
	return Pointer(p), nil
}

// Staging is pinned host memory that grows on demand.
type Staging struct{ words []float32 }

// NewStaging returns an empty buffer.
func (c *Context) NewStaging() *Staging {
	s := new(Staging)
	c.undo = append(c.undo, s.free)
	return s
}

// Take returns the first n words, whose values are undefined. No copy may be using the buffer.
func (s *Staging) Take(n int) ([]float32, error) {
	if n > len(s.words) {
		if err := s.free(); err != nil {
			return nil, Explain("freeing pinned memory", err)
		}
		var p unsafe.Pointer
		result := C.cuMemHostAlloc(&p, C.size_t(n*WordBytes), C.CU_MEMHOSTALLOC_PORTABLE) //nolint:gocritic // it sees the code that cgo writes
		if err := check(fmt.Sprintf("allocating %d bytes of pinned host memory", n*WordBytes), result); err != nil {
			return nil, err
		}
		s.words = unsafe.Slice((*float32)(p), n)
	}
	return s.words[:n], nil
}

func (s *Staging) free() error {
	if s.words == nil {
		return nil
	}
	p := unsafe.Pointer(&s.words[0])
	s.words = nil
	return cu.MemFreeHost(p)
}

// registered keeps the pinner of each registered buffer alive. A context that is dropped without Close then
// leaks its buffers, where the collector would otherwise panic, or reuse pages that the driver still maps.
var registered sync.Map

// Register returns n zeros of Go memory that every device can copy to and from directly. After Close they
// are ordinary memory.
func (c *Context) Register(n int) ([]float32, error) {
	// The driver pins whole pages, and refuses one that is pinned already. These are shared with nothing.
	page := os.Getpagesize() / WordBytes
	length := (n + page - 1) / page * page
	words := make([]float32, length+page)
	pinner := new(runtime.Pinner)
	pinner.Pin(&words[0])
	words = words[page-int(uintptr(unsafe.Pointer(&words[0]))/WordBytes)%page:]

	start := unsafe.Pointer(&words[0])
	result := C.cuMemHostRegister(start, C.size_t(length*WordBytes), C.CU_MEMHOSTREGISTER_PORTABLE)
	if err := check(fmt.Sprintf("pinning %d bytes of host memory", length*WordBytes), result); err != nil {
		pinner.Unpin()
		return nil, err
	}
	registered.Store(pinner, true)
	c.undo = append(c.undo, func() error {
		defer registered.Delete(pinner)
		defer pinner.Unpin()
		return check("unpinning host memory", C.cuMemHostUnregister(start))
	})
	return words[:n:n], nil
}
