package array

import (
	"fmt"

	"github.com/rffbank/rffbank/internal/fileio/memory"
)

// tileRows is how many rows are gathered together. In a column-major array that is a cache line or half of one.
const tileRows = 8

// strided reads an input of any layout as if it were stored row by row.
type strided struct {
	arrays *memory.Arrays
	size   int // bytes a sample
}

// ReadAt reads whole rows only.
func (s strided) ReadAt(p []byte, offset int64) (int, error) {
	in := &s.arrays.Input
	rowBytes := in.Columns * s.size
	if len(p)%rowBytes != 0 || offset%int64(rowBytes) != 0 {
		return 0, fmt.Errorf("%d bytes at %d are not whole rows of %d", len(p), offset, rowBytes)
	}
	first, rows := int(offset)/rowBytes, len(p)/rowBytes
	err := s.arrays.Use(func() error {
		for row := 0; row < rows; row += tileRows {
			s.gather(p[row*rowBytes:], first+row, min(tileRows, rows-row))
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// gather copies so many rows, from a first one, to p.
func (s strided) gather(p []byte, first, rows int) {
	in := &s.arrays.Input
	data, rowBytes, rowStride := in.Data, in.Columns*s.size, in.RowStride
	start := in.First + first*rowStride
	if in.ColumnStride == s.size {
		for row := range rows {
			copy(p[row*rowBytes:][:rowBytes], data[start+row*rowStride:])
		}
		return
	}
	for column := range in.Columns {
		to, from := column*s.size, start+column*in.ColumnStride
		for range rows {
			// A copy of constant length is one move, not a call.
			switch s.size {
			case 4:
				*(*[4]byte)(p[to:]) = [4]byte(data[from:])
			case 8:
				*(*[8]byte)(p[to:]) = [8]byte(data[from:])
			default:
				copy(p[to:to+s.size], data[from:])
			}
			to, from = to+rowBytes, from+rowStride
		}
	}
}
