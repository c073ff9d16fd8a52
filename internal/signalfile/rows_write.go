package signalfile

import (
	"encoding/binary"
	"math"
)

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
	if e.rowLayout == unscaled(float64LE) && f.source.exact && f.source.stored == float64LE && f.classes == nil && !e.out.foreign {
		e.storeFloat64(f)
	} else {
		e.store(f)
	}
	_, err := e.out.Write(e.buffer)
	return err
}

// storeFloat64 is store for an exact source of NumPy's default type, where nothing can be lost.
func (e *rowEncoder) storeFloat64(f *frame) {
	b, width := f.block, len(f.columns)
	for row := range b.Rows {
		results, p := f.values[row*width:][:width], e.buffer[8*row*width:]
		data, exact := b.Data[row*b.Channels:], b.exact[row*b.Channels:]
		for i, column := range f.columns {
			v := float64(results[i])
			if isUnchanged(results[i], data[column]) {
				v = exact[column]
			}
			binary.LittleEndian.PutUint64(p[8*i:8*i+8], math.Float64bits(v))
		}
	}
}

// store fills the buffer with a frame's samples.
func (e *rowEncoder) store(f *frame) {
	p := e.buffer
	for row := range f.block.Rows {
		for column := range f.columns {
			bits, kept := e.sample(f, row, column)
			e.stored.store(p, bits)
			p = p[e.stored.size:]
			if f.readsBack && !kept {
				f.readBack(row, column, (e.stored.value(bits)-e.zero)/e.fullScale)
			}
		}
	}
}

func (e *rowEncoder) quantises() bool { return e.stored.kind != floating }

func (e *rowEncoder) sample(f *frame, row, column int) (bits uint64, kept bool) {
	loss := &e.out.losses[column]
	v, kept := f.number(row, column)
	rounded := false
	if kept && len(f.block.integers) > 0 {
		i, _ := f.original(row, column)
		if e.stored == f.source.stored {
			return f.block.integers[i], kept
		}
		rounded = f.source.stored.bits(v, &Loss{}) != f.block.integers[i]
	}
	if e.zero != 0 {
		// NaN must land on the offset zero of 8-bit WAV, not on the stored number 0.
		low, high := e.stored.limits()
		return uint64(quantise(v*e.fullScale+e.zero, e.zero, low, high, loss)), kept
	}
	bits = e.stored.bits(v*e.fullScale, loss)
	if rounded || kept && e.stored.value(bits) != v*e.fullScale && !math.IsNaN(v) {
		loss.Rounded++
	}
	return bits, kept
}

func (e *rowEncoder) finish(int64) error { return nil }
