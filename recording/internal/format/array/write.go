package array

import (
	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/rows"
)

// encoder is an encoder of rows whose bytes go to an array.
type encoder struct {
	*rows.Encoder
	arrays  *memory.Arrays
	array   *memory.Output
	written int
}

func create(arrays *memory.Arrays, array *memory.Output, out *format.Output) (format.Encoder, error) {
	// The caller carries a frame's times over, or takes those ahead from the array.
	out.KeepsTimes = len(arrays.Input.Keys) > 0 || arrays.Input.IsTable
	array.Rate = out.Selected.Rate
	if d, ok := out.Source.Decoder.(*longDecoder); ok && !out.Foreign {
		return d.newEncoder(array, out)
	}
	if d, ok := out.Source.Decoder.(wideDecoder); ok {
		array.Time = d.roles.Time
	}
	stored := out.ResultType()
	e := &encoder{Encoder: rows.NewEncoder(out, rows.Unscaled(stored)), arrays: arrays, array: array}
	out.Writer = e
	array.Type, array.Names, array.Classes = stored.NumPy(), format.Names(out.Channels), out.Classes
	for _, c := range out.Channels {
		if !out.Foreign {
			array.Sources = append(array.Sources, c.Index)
		}
	}
	// Most outputs are as long as their input. One that cannot fit is then refused before any work.
	return e, arrays.Use(func() error { return arrays.Fit(array, int(out.Selected.Rows)*len(out.Channels)*stored.Size) })
}

// Encode writes a label as its index among the classes.
func (e *encoder) Encode(f *format.Frame) error {
	for i := 0; e.Out.Ahead && i < len(f.Block.Times) && e.array.Time != nil; i++ {
		e.array.AddTime(e.array.Time[i%f.Block.TimeWidth], f.Block.Times[i])
	}
	numbers := *f
	numbers.Classes = nil
	return e.Encoder.Encode(&numbers)
}

// Write takes the bytes that Encode makes.
func (e *encoder) Write(p []byte) (n int, err error) {
	err = e.arrays.Use(func() error {
		if need := e.written + len(p); need > len(e.array.Data) {
			if err := e.arrays.Fit(e.array, 2*need); err != nil {
				return err
			}
		}
		n = copy(e.array.Data[e.written:], p)
		e.written += n
		return nil
	})
	return n, err
}

func (e *encoder) Finish(rows int64) error {
	e.array.Rows = rows
	return e.arrays.Use(func() error { return e.arrays.Fit(e.array, e.written) })
}
