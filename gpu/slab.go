//go:build cuda && cgo && linux && amd64

package gpu

import "github.com/rffbank/rffbank/gpu/internal/driver"

// array is the caller's input, or one of the results. It has no words if the caller gave none.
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
	copier  *copier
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
		s.copier.copyRows(s.link.Columns(from, to), s.caller.Columns(from, to))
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
		s.copier.copyRows(s.caller.Columns(from, to), s.link.Columns(from, to))
	}
}

// wanted returns the slab on the device, or null if the caller gave no such array.
func (s *slab) wanted() driver.Pointer { return s.link.Device }
