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
	return e, arrays.Use(func() error { return e.resize(int(out.Selected.Rows) * len(out.Channels) * stored.Size) })
}

func (e *encoder) resize(size int) error {
	data, err := e.arrays.Resize(e.array.Data, size)
	if err == nil {
		e.array.Data = data
	}
	return err
}

// Encode writes a label as its index among the classes.
func (e *encoder) Encode(f *format.Frame) error {
	numbers := *f
	numbers.Classes = nil
	return e.Encoder.Encode(&numbers)
}

// Write takes the bytes that Encode makes.
func (e *encoder) Write(p []byte) (n int, err error) {
	err = e.arrays.Use(func() error {
		if need := e.written + len(p); need > len(e.array.Data) {
			if err := e.resize(2 * need); err != nil {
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
	return e.arrays.Use(func() error { return e.resize(e.written) })
}
