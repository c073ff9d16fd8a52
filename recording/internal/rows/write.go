package rows

import (
	"encoding/binary"
	"math"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Encoder writes each block straight through, so that a pipe sees it at once.
type Encoder struct {
	Layout
	Out    *format.Output
	buffer []byte
}

// NewEncoder returns an encoder of samples alone, with no header.
func NewEncoder(out *format.Output, layout Layout) *Encoder {
	out.Quantises = layout.Stored.Kind != sample.Float
	return &Encoder{Layout: layout, Out: out}
}

// Encode implements format.Encoder.
func (e *Encoder) Encode(f *format.Frame) error {
	if e.isNative() && f.Classes == nil && f.Offsets == nil && (!f.Exact || len(f.Block.Exact) == 0) {
		_, err := e.Out.Write(bytesOf(f.Values))
		return err
	}
	e.buffer = room.Resized(e.buffer, len(f.Values)*e.Stored.Size)
	if e.Layout == Unscaled(sample.Float64) && f.Exact && f.Stored == sample.Float64 && f.Classes == nil && f.Offsets == nil && !e.Out.Foreign {
		e.storeFloat64(f)
	} else {
		e.store(f)
	}
	_, err := e.Out.Write(e.buffer)
	return err
}

// storeFloat64 is store for an exact source of NumPy's default type, where nothing can be lost.
func (e *Encoder) storeFloat64(f *format.Frame) {
	b, width := f.Block, len(f.Columns)
	for row := range b.Rows {
		results, p := f.Values[row*width:][:width], e.buffer[8*row*width:]
		data, exact := b.Data[row*b.Channels:], b.Exact[row*b.Channels:]
		for i, column := range f.Columns {
			v := float64(results[i])
			if format.IsUnchanged(results[i], data[column]) {
				v = exact[column]
			}
			binary.LittleEndian.PutUint64(p[8*i:8*i+8], math.Float64bits(v))
		}
	}
}

// store fills the buffer with a frame's samples.
func (e *Encoder) store(f *format.Frame) {
	p := e.buffer
	for row := range f.Block.Rows {
		for column := range f.Columns {
			bits, kept := e.bitsOf(f, row, column)
			e.Stored.Store(p, bits)
			p = p[e.Stored.Size:]
			if f.ReadsBack && !kept {
				f.ReadBack(row, column, (e.Stored.Value(bits)-e.Zero)/e.FullScale)
			}
		}
	}
}

func (e *Encoder) bitsOf(f *format.Frame, row, column int) (bits uint64, kept bool) {
	loss := &e.Out.Losses[column]
	v, kept := f.Number(row, column)
	rounded := false
	if kept && len(f.Block.Integers) > 0 {
		i, _ := f.Original(row, column)
		if e.Stored == f.Stored {
			return f.Block.Integers[i], kept
		}
		rounded = f.Stored.Bits(v, &sample.Loss{}) != f.Block.Integers[i]
	}
	if e.Zero != 0 {
		// NaN must land on the offset zero of 8-bit WAV, not on the stored number 0.
		low, high := e.Stored.Limits()
		return uint64(sample.Quantise(v*e.FullScale+e.Zero, e.Zero, low, high, loss)), kept
	}
	bits = e.Stored.Bits(v*e.FullScale, loss)
	if rounded || kept && e.Stored.Value(bits) != v*e.FullScale && !math.IsNaN(v) {
		loss.Rounded++
	}
	return bits, kept
}

// Finish implements format.Encoder.
func (e *Encoder) Finish(int64) error { return nil }
