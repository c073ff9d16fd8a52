//go:build cuda && cgo && linux && amd64

package gpu

import "github.com/rffbank/rffbank/gpu/internal/driver"

// array is the caller's input, output or scores. It has no words if the caller gave none.
type array struct {
	words  []float32
	pitch  int
	pinned bool
}

// slab is a shard's columns of one array, for one pass. Pinned memory is copied straight to and from the
// device. Any other goes through staging, because the driver would copy it synchronously.
type slab struct {
	device  driver.Pointer
	staging *driver.Staging
	// caller is on the caller's memory, and link on the memory that the device copies.
	caller, link driver.Window
	staged       bool
}

// aim points the slab at width columns of an array, from column first on.
func (s *slab) aim(a array, rows, first, width int) (err error) {
	if a.words == nil {
		s.forget()
		return nil
	}
	s.caller = driver.Window{
		Host: a.words[first:], Device: s.device, Rows: rows, Width: width, HostPitch: a.pitch, DevicePitch: width,
	}
	s.link, s.staged = s.caller, !a.pinned
	if s.staged {
		s.link.HostPitch = width
		s.link.Host, err = s.staging.Take(rows * width)
	}
	return err
}

// forget lets go of the caller's memory.
func (s *slab) forget() { s.caller, s.link, s.staged = driver.Window{}, driver.Window{}, false }

// send queues the upload of columns from … to−1.
func (s *slab) send(stream driver.Stream, from, to int) error {
	if from == to {
		return nil
	}
	if s.staged {
		copyRows(s.link.Columns(from, to), s.caller.Columns(from, to))
	}
	return stream.Upload(s.link.Columns(from, to))
}

// fetch queues the download of columns from … to−1, if the caller wants them.
func (s *slab) fetch(stream driver.Stream, from, to int) error {
	if s.link.Host == nil {
		return nil
	}
	return stream.Download(s.link.Columns(from, to))
}

// deliver follows a fetch that has finished.
func (s *slab) deliver(from, to int) {
	if s.staged {
		copyRows(s.caller.Columns(from, to), s.link.Columns(from, to))
	}
}

func copyRows(to, from driver.Window) {
	for i := range to.Rows {
		copy(to.Row(i), from.Row(i))
	}
}
