package signalfile

import (
	"encoding/binary"
	"io"
	"math"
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

// rowDecoder reads rows of a known number.
type rowDecoder struct {
	rowLayout
	in       io.Reader
	channels int
	buffer   []byte
}

func (d *rowDecoder) decode(b *Block, pick *selection) (int, error) {
	if d.isNative() && pick.whole {
		_, err := io.ReadFull(d.in, bytesOf(b.Data))
		return b.Rows, err
	}
	rowBytes := d.channels * d.stored.size
	for row := 0; row < b.Rows; {
		rows := min(b.Rows-row, max(1, chunkBytes/rowBytes))
		d.buffer = resized(d.buffer, rows*rowBytes)
		if _, err := io.ReadFull(d.in, d.buffer); err != nil {
			return 0, err
		}
		for r := range rows {
			d.decodeRow(b, row+r, d.buffer[r*rowBytes:], pick)
		}
		row += rows
	}
	return b.Rows, nil
}

func (l rowLayout) decodeRow(b *Block, row int, p []byte, pick *selection) {
	first := row * b.Channels
	gain := 1 / l.fullScale // a power of two, so exact
	if l.stored == float64LE && len(b.exact) == 0 && b.precision == nil {
		// NumPy's default type is worth a loop of its own.
		out := b.Data[first:][:len(pick.indices)]
		for column, index := range pick.indices {
			out[column] = float32(math.Float64frombits(binary.LittleEndian.Uint64(p[8*index:])))
		}
		return
	}
	for column, index := range pick.indices {
		bits := l.stored.load(p[index*l.stored.size:])
		b.set(first+column, (l.stored.value(bits)-l.zero)*gain)
		if len(b.integers) > 0 {
			b.integers[first+column] = bits
		}
	}
}

// rowEncoder writes each block straight through, so that a pipe sees it at once.
type rowEncoder struct {
	rowLayout
	out    *output
	buffer []byte
}

func (e *rowEncoder) encode(f *frame) error {
	if e.isNative() && f.classes == nil && len(f.block.exact) == 0 {
		_, err := e.out.Write(bytesOf(f.values))
		return err
	}
	e.buffer = resized(e.buffer, len(f.values)*e.stored.size)
	p := e.buffer
	for row := range f.block.Rows {
		for column := range f.columns {
			e.stored.store(p, e.sample(f, row, column))
			p = p[e.stored.size:]
		}
	}
	_, err := e.out.Write(e.buffer)
	return err
}

func (e *rowEncoder) sample(f *frame, row, column int) uint64 {
	loss := &e.out.losses[column]
	v, kept := f.number(row, column)
	rounded := false
	if kept && len(f.block.integers) > 0 {
		i, _ := f.original(row, column)
		if e.stored == f.source.stored {
			return f.block.integers[i]
		}
		rounded = f.source.stored.bits(v, &Loss{}) != f.block.integers[i]
	}
	if e.zero != 0 {
		// NaN must land on the offset zero of 8-bit WAV, not on the stored number 0.
		low, high := e.stored.limits()
		return uint64(quantise(v*e.fullScale+e.zero, e.zero, low, high, loss))
	}
	bits := e.stored.bits(v*e.fullScale, loss)
	if rounded || kept && e.stored.value(bits) != v*e.fullScale && !math.IsNaN(v) {
		loss.Rounded++
	}
	return bits
}

func (e *rowEncoder) finish(int64) error { return nil }
