// Package rows reads and writes binary samples that are stored row by row.
package rows

import (
	"encoding/binary"
	"unsafe"

	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Layout is binary samples stored row by row, as in C-order .npy, WAV and raw float32.
// A stored number n stands for (n - Zero) / FullScale.
type Layout struct {
	Stored    sample.Type
	Zero      float64
	FullScale float64
}

// Unscaled is the layout of numbers that stand for themselves.
func Unscaled(stored sample.Type) Layout { return Layout{Stored: stored, FullScale: 1} }

var hostIsLittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// isNative reports whether the stored bytes are the memory of a []float32.
func (l Layout) isNative() bool { return l.Stored == sample.Float32 && hostIsLittleEndian }

func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// ChunkBytes is how much is converted at a time: enough to amortise a system call, and still in cache.
const ChunkBytes = 256 << 10
