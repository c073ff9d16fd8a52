//go:build cuda && cgo && linux && amd64

package driver

import (
	"math"
	"unsafe"
)

// MaxPitch is the longest distance between the rows of a Window, in words.
const MaxPitch = math.MaxInt32 / WordBytes

// Window pairs Rows runs of Width words in host memory with as many on the device. A pitch is the distance from
// one run to the next.
type Window struct {
	Host                   []float32
	Device                 Pointer
	Rows, Width            int
	HostPitch, DevicePitch int
}

// Whole returns a window on all of host.
func Whole(host []float32, device Pointer) Window {
	return Window{Host: host, Device: device, Rows: 1, Width: len(host)}
}

// Columns returns the words from … to−1 of each run.
func (w Window) Columns(from, to int) Window {
	w.Host, w.Device, w.Width = w.Host[from:], w.Device.At(from), to-from
	return w
}

// Row returns one run of host memory.
func (w Window) Row(i int) []float32 { return w.Host[i*w.HostPitch:][:w.Width] }

func (w Window) contiguous() bool {
	return w.Rows == 1 || max(w.HostPitch, w.DevicePitch) == w.Width
}

// start checks that the window lies inside its slice, because the driver will not.
func (w Window) start() unsafe.Pointer {
	_ = w.Host[(w.Rows-1)*w.HostPitch+w.Width-1]
	return unsafe.Pointer(&w.Host[0])
}
