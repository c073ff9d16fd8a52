package signalfile

import (
	"encoding/binary"
	"unsafe"
)

// rowLayout is binary samples stored row by row, as in C-order .npy, WAV and raw float32.
// A stored number n stands for (n - zero) / fullScale.
type rowLayout struct {
	stored    sampleType
	zero      float64
	fullScale float64
}

func unscaled(stored sampleType) rowLayout { return rowLayout{stored: stored, fullScale: 1} }

var hostIsLittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// isNative reports whether the stored bytes are the memory of a []float32.
func (l rowLayout) isNative() bool { return l.stored == float32LE && hostIsLittleEndian }

func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// chunkBytes is how much is converted at a time: enough to amortise a system call, and still in cache.
const chunkBytes = 256 << 10
