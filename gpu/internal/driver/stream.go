//go:build cuda && cgo && linux && amd64

package driver

/*
#include <cuda.h>

static CUresult uploadRows(CUdeviceptr to, size_t toPitch, void *from, size_t fromPitch, size_t width, size_t rows, CUstream stream) {
	CUDA_MEMCPY2D copy = {
		.srcMemoryType = CU_MEMORYTYPE_HOST, .srcHost = from, .srcPitch = fromPitch,
		.dstMemoryType = CU_MEMORYTYPE_DEVICE, .dstDevice = to, .dstPitch = toPitch,
		.WidthInBytes = width, .Height = rows};
	return cuMemcpy2DAsync(&copy, stream);
}

static CUresult downloadRows(void *to, size_t toPitch, CUdeviceptr from, size_t fromPitch, size_t width, size_t rows, CUstream stream) {
	CUDA_MEMCPY2D copy = {
		.srcMemoryType = CU_MEMORYTYPE_DEVICE, .srcDevice = from, .srcPitch = fromPitch,
		.dstMemoryType = CU_MEMORYTYPE_HOST, .dstHost = to, .dstPitch = toPitch,
		.WidthInBytes = width, .Height = rows};
	return cuMemcpy2DAsync(&copy, stream);
}
*/
import "C"

import (
	"unsafe"

	"gorgonia.org/cu"
)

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

// Upload copies a window of pinned memory to the device.
func (s Stream) Upload(w Window) error {
	const doing = "copying to the device"
	if w.contiguous() {
		return Explain(doing, cu.MemcpyHtoDAsync(cu.DevicePtr(w.Device), w.start(), int64(w.Rows*w.Width*WordBytes), s.handle))
	}
	return check(doing, C.uploadRows(C.CUdeviceptr(w.Device), size(w.DevicePitch), w.start(), size(w.HostPitch),
		size(w.Width), C.size_t(w.Rows), s.c()))
}

// Download copies a window from the device to pinned memory.
func (s Stream) Download(w Window) error {
	const doing = "copying from the device"
	if w.contiguous() {
		return Explain(doing, cu.MemcpyDtoHAsync(w.start(), cu.DevicePtr(w.Device), int64(w.Rows*w.Width*WordBytes), s.handle))
	}
	return check(doing, C.downloadRows(w.start(), size(w.HostPitch), C.CUdeviceptr(w.Device), size(w.DevicePitch),
		size(w.Width), C.size_t(w.Rows), s.c()))
}

func size(words int) C.size_t { return C.size_t(words * WordBytes) }

// Fill sets every byte of some device memory.
func (s Stream) Fill(at Pointer, words int, value byte) error {
	if words == 0 {
		return nil
	}
	return Explain("clearing device memory", cu.MemsetD8Async(cu.DevicePtr(at), value, int64(words)*WordBytes, s.handle))
}

// Synchronize waits for the work queued so far, and reports any failure of it.
func (s Stream) Synchronize() error { return Explain("waiting for the device", s.handle.Synchronize()) }
