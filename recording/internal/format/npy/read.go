// Package npy reads and writes NumPy arrays.
package npy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/rows"
)

// Format is NumPy's .npy.
var Format = format.Format{
	Extensions: []string{"npy"}, Open: open, Create: create,
	Recognise: func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) },
}

// array is one of a file's arrays. Calling numpy.save again on an open file appends another.
type array struct {
	header
	start    int64 // of its samples
	rows     int64
	channels int64
}

func (a array) rowBytes() int64 { return a.channels * int64(a.stored.Size) }

func (a array) end() int64 { return a.start + a.rows*a.rowBytes() }

func readArray(in format.Input, offset int64, transpose bool) (a array, err error) {
	text, length, err := readHeaderText(io.NewSectionReader(in.File, offset, in.Size-offset))
	if err != nil {
		return a, err
	}
	if a.header, err = parseHeader(text); err != nil {
		return a, err
	}
	a.start, a.rows, a.channels = offset+length, a.shape[0], 1
	if len(a.shape) == 2 {
		a.channels = a.shape[1]
	}
	if len(a.shape) == 2 && transpose {
		a.rows, a.channels, a.fortran = a.channels, a.rows, !a.fortran
	}
	a.fortran = a.fortran && a.channels > 1
	switch {
	case a.channels == 0:
		return a, errors.New("it holds no samples")
	case a.channels > format.MaxChannels:
		return a, message.Errorf("its shape gives %d channels and the limit is %d; if it is channels × samples, give --transpose", a.channels, format.MaxChannels)
	case a.rows > math.MaxInt64/2/a.rowBytes():
		return a, fmt.Errorf("its header claims %d rows, which no file can hold; the file is damaged", a.rows)
	}
	return a, nil
}

func open(in format.Input, options format.Options) (*format.Source, error) {
	first, err := readArray(in, 0, options.Transpose)
	if err != nil {
		return nil, err
	}
	s := &format.Source{
		Info: format.Info{Encoding: first.stored.String()}, Stored: first.stored,
		Unnamed: true, Vector: len(first.shape) == 1, Transposable: !options.Transpose,
	}
	if first.fortran && !options.Transpose {
		s.Info.Encoding += ", Fortran order"
	}

	var parts []io.Reader
	var total int64
	for a, more := first, true; more; {
		next, nextErr := readArray(in, min(a.end(), in.Size), options.Transpose)
		followed := hasMagic(in, a.end())
		part, count, err := a.samples(in, followed, s)
		if err != nil && parts == nil {
			return nil, err
		}
		if err == nil {
			parts, total = append(parts, part), total+count
		}
		more = followed && nextErr == nil && next.stored == first.stored && next.channels == first.channels
		if err != nil || followed && !more {
			s.Warn("it ends with an array that is cut off, or of another type or width, which is ignored")
		}
		a = next
	}

	decoder := &rows.Decoder{Layout: rows.Unscaled(first.stored), In: parts[0], Channels: int(first.channels)}
	if len(parts) > 1 {
		decoder.In = io.MultiReader(parts...)
		s.Warn(fmt.Sprintf("it holds %d arrays, which are read end to end; numpy.load gives only the first", len(parts)))
	}
	s.Decoder = decoder
	format.SetChannels(&s.Info, format.UnnamedChannels(int(first.channels), total, 0))
	return s, nil
}

func hasMagic(in format.Input, offset int64) bool {
	head := make([]byte, len(magic))
	_, err := in.File.ReadAt(head, offset)
	return err == nil && string(head) == magic
}

// samples returns the array's whole rows, and their number. Unless another array follows, they run to the file's end.
func (a array) samples(in format.Input, followed bool, s *format.Source) (io.Reader, int64, error) {
	size := in.Size - a.start
	if followed {
		size = a.end() - a.start
	}
	if !a.fortran {
		count, err := s.WholeRows(a.rows, size, a.rowBytes(), "row")
		return io.NewSectionReader(in.File, a.start, count*a.rowBytes()), count, err
	}

	// The channels lie end to end, so the last one says how many rows are whole.
	claimed := a.end() - a.start
	if size > claimed {
		s.Warn(fmt.Sprintf("the array is followed by %s, which cannot be more rows of it and are ignored", phrase.Count(size-claimed, "byte")))
	}
	inLastChannel := max(min(size, claimed)/int64(a.stored.Size)-(a.channels-1)*a.rows, 0)
	count, err := s.WholeRows(a.rows, inLastChannel*a.rowBytes(), a.rowBytes(), "row")
	return rows.Transposed(io.NewSectionReader(in.File, a.start, size), count, a.rows, int(a.channels), a.stored), count, err
}
