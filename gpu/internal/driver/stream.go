//go:build cuda && cgo && linux && amd64

package driver

/*
#include <cuda.h>

static CUresult uploadRows(CUdeviceptr to, void *from, size_t pitch, size_t width, size_t rows, CUstream stream) {
	CUDA_MEMCPY2D copy = {
		.srcMemoryType = CU_MEMORYTYPE_HOST, .srcHost = from, .srcPitch = pitch,
		.dstMemoryType = CU_MEMORYTYPE_DEVICE, .dstDevice = to, .dstPitch = width,
		.WidthInBytes = width, .Height = rows};
	return cuMemcpy2DAsync(&copy, stream);
}

static CUresult downloadRows(void *to, CUdeviceptr from, size_t pitch, size_t width, size_t rows, CUstream stream) {
	CUDA_MEMCPY2D copy = {
		.srcMemoryType = CU_MEMORYTYPE_DEVICE, .srcDevice = from, .srcPitch = width,
		.dstMemoryType = CU_MEMORYTYPE_HOST, .dstHost = to, .dstPitch = pitch,
		.WidthInBytes = width, .Height = rows};
	return cuMemcpy2DAsync(&copy, stream);
}
*/
import "C"

import (
	"math"
	"unsafe"

	"gorgonia.org/cu"
)

// MaxPitch is the longest distance between the rows of a Window, in words.
const MaxPitch = math.MaxInt32 / WordBytes

// Window is Rows runs of Width words, Pitch apart, in host memory. On the device they lie end to end.
type Window struct {
	Words              []float32
	Rows, Width, Pitch int
}

// Whole returns a window on all of words.
func Whole(words []float32) Window { return Window{words, 1, len(words), len(words)} }

// Row returns one run.
func (w Window) Row(i int) []float32 { return w.Words[i*w.Pitch:][:w.Width] }

func (w Window) contiguous() bool { return w.Rows == 1 || w.Width == w.Pitch }

// start checks that the window lies inside its slice, because the driver will not.
func (w Window) start() unsafe.Pointer {
	_ = w.Words[(w.Rows-1)*w.Pitch+w.Width-1]
	return unsafe.Pointer(&w.Words[0])
}

// Stream is a queue of work. Its methods return before the work is done, except for Synchronize.
type Stream struct{ handle cu.Stream }

// NewStream returns a stream that never waits for another unless told to.
func (c *Context) NewStream() (Stream, error) {
	handle, err := cu.MakeStream(cu.NonBlocking)
	if err != nil {
		return Stream{}, Explain("creating a stream", err)
	}
	c.streams, c.undo = append(c.streams, Stream{handle}), append(c.undo, handle.Destroy)
	return Stream{handle}, nil
}

func (s Stream) c() C.CUstream { return C.CUstream(unsafe.Pointer(s.handle.C())) }

// Upload copies from pinned memory.
func (s Stream) Upload(to Pointer, from Window) error {
	const doing = "copying to the device"
	if from.contiguous() {
		return Explain(doing, cu.MemcpyHtoDAsync(cu.DevicePtr(to), from.start(), int64(from.Rows*from.Width*WordBytes), s.handle))
	}
	return check(doing, C.uploadRows(C.CUdeviceptr(to), from.start(),
		C.size_t(from.Pitch*WordBytes), C.size_t(from.Width*WordBytes), C.size_t(from.Rows), s.c()))
}

// Download copies to pinned memory.
func (s Stream) Download(to Window, from Pointer) error {
	const doing = "copying from the device"
	if to.contiguous() {
		return Explain(doing, cu.MemcpyDtoHAsync(to.start(), cu.DevicePtr(from), int64(to.Rows*to.Width*WordBytes), s.handle))
	}
	return check(doing, C.downloadRows(to.start(), C.CUdeviceptr(from),
		C.size_t(to.Pitch*WordBytes), C.size_t(to.Width*WordBytes), C.size_t(to.Rows), s.c()))
}

// Zero clears device memory.
func (s Stream) Zero(at Pointer, words int) error {
	if words == 0 {
		return nil
	}
	return Explain("clearing device memory", cu.MemsetD8Async(cu.DevicePtr(at), 0, int64(words)*WordBytes, s.handle))
}

// Synchronize waits for the work queued so far, and reports any failure of it.
func (s Stream) Synchronize() error { return Explain("waiting for the device", s.handle.Synchronize()) }
