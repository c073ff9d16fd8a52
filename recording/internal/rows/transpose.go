package rows

import (
	"io"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

const (
	// stripBytes is the memory for a strip of rows. Each column costs one read a strip.
	stripBytes = 16 << 20
	// tileColumns is how many columns are transposed together, so that whole cache lines are written.
	tileColumns = 32
)

// transposer reads a column-major array as if it were row-major.
type transposer struct {
	in      io.ReaderAt
	rows    int64
	stride  int64 // samples from one column to the next
	columns int
	size    int // bytes a sample

	next   int64  // first row not yet in strip
	tile   []byte // tileColumns columns of the strip, as in the file
	strip  []byte
	unread []byte
}

// Transposed reads the first rows of a column-major array, whose columns are stride samples apart.
func Transposed(in io.ReaderAt, rows, stride int64, columns int, stored sample.Type) io.Reader {
	return &transposer{in: in, rows: rows, stride: stride, columns: columns, size: stored.Size}
}

func (t *transposer) Read(p []byte) (int, error) {
	if len(t.unread) == 0 {
		if t.next == t.rows {
			return 0, io.EOF
		}
		if err := t.loadStrip(); err != nil {
			return 0, err
		}
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

func (t *transposer) loadStrip() error {
	rowBytes := t.columns * t.size
	rows := int(min(t.rows-t.next, int64(min(max(stripBytes/rowBytes, 8), 4096))))
	// The padding keeps the columns of a tile from all falling in one cache set.
	pitch := rows*t.size + 64
	t.strip, t.tile = room.Resized(t.strip, rows*rowBytes), room.Resized(t.tile, tileColumns*pitch)

	for first := 0; first < t.columns; first += tileColumns {
		columns := min(tileColumns, t.columns-first)
		for c := range columns {
			offset := (int64(first+c)*t.stride + t.next) * int64(t.size)
			if _, err := t.in.ReadAt(t.tile[c*pitch:][:rows*t.size], offset); err != nil {
				return err
			}
		}
		for row := range rows {
			gather(t.strip[row*rowBytes+first*t.size:][:columns*t.size], t.tile[row*t.size:], pitch, t.size)
		}
	}
	t.next += int64(rows)
	t.unread = t.strip
	return nil
}

// gather fills dst with samples that lie pitch bytes apart in src. The common sizes are spelled out
// because a copy of constant length is one move, not a call.
func gather(dst, src []byte, pitch, size int) {
	for to, from := 0, 0; to < len(dst); to, from = to+size, from+pitch {
		switch size {
		case 4:
			*(*[4]byte)(dst[to:]) = [4]byte(src[from:])
		case 8:
			*(*[8]byte)(dst[to:]) = [8]byte(src[from:])
		default:
			copy(dst[to:to+size], src[from:])
		}
	}
}
