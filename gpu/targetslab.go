//go:build cuda && cgo && linux && amd64

package gpu

import "github.com/rffbank/rffbank/gpu/internal/driver"

// stretch is some consecutive targets that lie in consecutive columns of a block.
type stretch struct{ target, column, count int }

func stretches(columns []int) (all []stretch) {
	for i, column := range columns {
		if i == 0 || column != columns[i-1]+1 {
			all = append(all, stretch{target: i, column: column})
		}
		all[len(all)-1].count++
	}
	return all
}

// targetSlab is the input or the output of a shard's targets, for one batch. It is to them what a slab is to filters,
// but moves some rows at a time, and its columns may lie anywhere in the caller's array.
type targetSlab struct {
	device driver.Pointer
	// count is that of the targets, and pitch that of the rows on the device.
	count, pitch int
	stretches    []stretch
	staging      *driver.Staging
	copier       *copier
	// staged is nil if the device copies the caller's memory.
	caller array
	staged []float32
}

// mostDirect is the most stretches that are worth a copy each.
const mostDirect = 8

// aim points the slab at so many rows of an array.
func (s *targetSlab) aim(a array, rows int) (err error) {
	s.caller, s.staged = a, nil
	if !a.pinned || len(s.stretches) > mostDirect {
		s.staged, err = s.staging.Take(rows * s.count)
	}
	return err
}

// window returns the rows from … to−1 of a stretch, with an array on the host.
func (s *targetSlab) window(a array, part stretch, from, to int) driver.Window {
	return driver.Window{
		Host: a.words[from*a.pitch+part.column:], Device: s.device.At(from*s.pitch + part.target),
		Rows: to - from, Width: part.count, HostPitch: a.pitch, DevicePitch: s.pitch,
	}
}

func (s *targetSlab) stagedRows(from, to int) driver.Window {
	return s.window(array{words: s.staged, pitch: s.count}, stretch{count: s.count}, from, to)
}

// move queues the copies between host and device of the rows from … to−1.
func (s *targetSlab) move(stream driver.Stream, queue func(driver.Stream, driver.Window) error, from, to int) error {
	if s.staged != nil {
		return queue(stream, s.stagedRows(from, to))
	}
	for _, part := range s.stretches {
		if err := queue(stream, s.window(s.caller, part, from, to)); err != nil {
			return err
		}
	}
	return nil
}

// send queues the upload of the rows from … to−1.
func (s *targetSlab) send(stream driver.Stream, from, to int) error {
	if s.staged != nil {
		for _, part := range s.stretches {
			s.copier.copyRows(s.stagedRows(from, to).Columns(part.target, part.target+part.count), s.window(s.caller, part, from, to))
		}
	}
	return s.move(stream, driver.Stream.Upload, from, to)
}

// deliver follows the download of all the rows.
func (s *targetSlab) deliver(rows int) {
	if s.staged != nil {
		for _, part := range s.stretches {
			s.copier.copyRows(s.window(s.caller, part, 0, rows), s.stagedRows(0, rows).Columns(part.target, part.target+part.count))
		}
	}
}
