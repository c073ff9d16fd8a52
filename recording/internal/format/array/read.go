// Package array reads and writes arrays in memory, with the rules of .npy, or for a frame those of a table.
// No extension names it.
package array

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/rows"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Name is the format's name.
const Name = "array"

// Format returns the format of the array that a path stands for.
func Format(arrays *memory.Arrays, path string) format.Format {
	return format.Format{
		Extensions: []string{Name}, HoldsText: true,
		Open:   func(_ format.Input, options format.Options) (*format.Source, error) { return open(arrays, options) },
		Create: func(out *format.Output) (format.Encoder, error) { return create(arrays, arrays.Outputs[path], out) },
	}
}

func open(arrays *memory.Arrays, options format.Options) (*format.Source, error) {
	in := &arrays.Input
	stored, isReal := sample.ParseNumPy(in.Type)
	if !isReal {
		return nil, fmt.Errorf("its type %q is not a bool, an integer or a real float of up to 64 bits", in.Type)
	}
	if err := check(in, stored); err != nil {
		return nil, err
	}
	samples := io.NewSectionReader(strided{arrays, stored.Size}, 0, int64(in.Rows*in.Columns*stored.Size))
	s := &format.Source{
		Info: format.Info{Encoding: stored.String(), Typed: in.Auxiliary != nil}, Stored: stored, CodesLabels: true,
		OwnRows: in.OwnRows, Unnamed: in.Names == nil, Transposable: in.Names == nil,
		Decoder: &decoder{rows.Decoder{Layout: rows.Unscaled(stored), In: samples, Channels: in.Columns}, in.Words},
	}
	format.SetChannels(&s.Info, channels(in))
	if !in.IsTable && len(in.Keys) == 0 {
		return s, nil
	}
	return s, arrays.Use(func() error { return openFrame(s, arrays, options) })
}

// check refuses a description that does not fit its memory or itself.
func check(in *memory.Input, stored sample.Type) error {
	switch {
	case in.Rows < 1 || in.Columns < 1:
		return errors.New("it holds no samples")
	case in.Columns > format.MaxChannels:
		return fmt.Errorf("it has %d channels and the limit is %d; if it is channels × samples, transpose it", in.Columns, format.MaxChannels)
	case in.Rows > math.MaxInt/8/in.Columns:
		return fmt.Errorf("it claims %d rows, which no memory can hold", in.Rows)
	case in.Names != nil && len(in.Names) != in.Columns, in.Units != nil && len(in.Units) != in.Columns:
		return fmt.Errorf("it has %d names and %d units for %d channels", len(in.Names), len(in.Units), in.Columns)
	case !(in.Rate >= 0):
		return fmt.Errorf("its rate is %g; it must be a positive number of samples a second", in.Rate)
	}
	for kind, columns := range map[string][]int{"trigger": in.Triggers, "auxiliary channel": in.Auxiliary, "bad channel": in.Bad} {
		for _, column := range columns {
			if column < 0 || column >= in.Columns {
				return fmt.Errorf("its %s %d is not among its %d channels", kind, column, in.Columns)
			}
		}
	}
	// In float64 a product cannot overflow, and is exact at any size that memory has.
	down, across := float64(in.Rows-1)*float64(in.RowStride), float64(in.Columns-1)*float64(in.ColumnStride)
	lowest := float64(in.First) + min(down, 0) + min(across, 0)
	highest := float64(in.First) + max(down, 0) + max(across, 0)
	if lowest < 0 || highest+float64(stored.Size) > float64(len(in.Data)) {
		return errors.New("its shape and strides reach outside its memory")
	}
	return nil
}

func channels(in *memory.Input) []format.Channel {
	all := format.UnnamedChannels(in.Columns, int64(in.Rows), in.Rate)
	for i, name := range in.Names {
		all[i].Name = name
	}
	for i, unit := range in.Units {
		all[i].Unit = unit
	}
	for _, i := range in.Triggers {
		all[i].Trigger = true
	}
	for _, i := range in.Auxiliary {
		all[i].Auxiliary = true
	}
	for _, i := range in.Bad {
		all[i].Bad = true
	}
	// A break at either end parts nothing.
	breaks := slices.Compact(slices.Sorted(slices.Values(in.Breaks)))
	breaks = slices.DeleteFunc(breaks, func(row int64) bool { return row <= 0 || row >= int64(in.Rows) })
	for i := range all {
		all[i].Breaks = breaks
		_, all[i].Text = in.Words[i]
	}
	return all
}

// decoder is a decoder of rows that also codes labels, which may be words.
type decoder struct {
	rows.Decoder
	words map[int][]string
}

func (d *decoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	if _, err := d.Decoder.Decode(b, chosen); err != nil {
		return 0, err
	}
	for column, labels := range chosen.Labels {
		for row := 0; labels != nil && row < b.Rows; row++ {
			code, err := labels.Code(d.label(chosen.Indices[column], b.Value(row, column)))
			if err != nil {
				return 0, err
			}
			b.Set(row*b.Channels+column, code)
		}
	}
	return b.Rows, nil
}

// label spells a sample of a channel of labels.
func (d *decoder) label(channel int, v float64) string {
	words, isText := d.words[channel]
	switch {
	case !isText:
		return d.Stored.Format(v)
	case v >= 0 && v < float64(len(words)):
		return words[int(v)]
	}
	return ""
}
