package rows

import (
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/recording/internal/format"
)

const (
	// A thread reads at least leastShareBytes, which repays waking it.
	leastShareBytes = 1 << 20
	// mostReaders is enough to fill the memory bus, and leaves the other cores to the filters.
	mostReaders = 8
)

// Decoder reads rows of a known number.
type Decoder struct {
	Layout
	// In holds only the samples. If it is an io.ReaderAt too, threads share a large block.
	In       io.Reader
	Channels int
	scratch  [mostReaders]rowScratch
}

// rowScratch is one thread's memory for converting rows.
type rowScratch struct {
	section io.SectionReader
	bytes   []byte
	values  []float64
}

func (d *Decoder) rowBytes() int { return d.Channels * d.Stored.Size }

// Decode implements format.Decoder.
func (d *Decoder) Decode(b *format.Block, chosen *format.Selection) (_ int, err error) {
	file, isFile := d.In.(io.ReaderAt)
	shares := min(b.Rows*d.rowBytes()/leastShareBytes, b.Rows, runtime.GOMAXPROCS(0), mostReaders)
	switch {
	case !isFile:
		err = d.decodeRows(b, 0, b.Rows, d.In, chosen, &d.scratch[0])
	case shares < 2:
		err = d.decodeShare(b, file, chosen, 0, 1)
	default:
		err = d.decodeInParallel(b, file, chosen, shares)
	}
	if err != nil {
		return 0, err
	}
	return b.Rows, nil
}

func (d *Decoder) decodeInParallel(b *format.Block, file io.ReaderAt, chosen *format.Selection, shares int) error {
	var group errgroup.Group
	for share := range shares {
		group.Go(func() error { return d.decodeShare(b, file, chosen, share, shares) })
	}
	return group.Wait()
}

// decodeShare fills one of several equal parts of a block.
func (d *Decoder) decodeShare(b *format.Block, file io.ReaderAt, chosen *format.Selection, share, shares int) error {
	from, to := b.Rows*share/shares, b.Rows*(share+1)/shares
	rowBytes, scratch := int64(d.rowBytes()), &d.scratch[share]
	scratch.section = *io.NewSectionReader(file, (b.Start+int64(from))*rowBytes, int64(to-from)*rowBytes)
	return d.decodeRows(b, from, to, &scratch.section, chosen, scratch)
}

// decodeRows fills a block's rows from one up to another.
func (d *Decoder) decodeRows(b *format.Block, from, to int, in io.Reader, chosen *format.Selection, scratch *rowScratch) error {
	if d.isNative() && chosen.Whole && len(b.Exact) == 0 {
		_, err := io.ReadFull(in, bytesOf(b.Data[from*b.Channels:to*b.Channels]))
		return err
	}
	rowBytes := d.rowBytes()
	for from < to {
		rows := min(to-from, max(1, ChunkBytes/rowBytes))
		scratch.bytes = room.Resized(scratch.bytes, rows*rowBytes)
		if _, err := io.ReadFull(in, scratch.bytes); err != nil {
			return err
		}
		for r := range rows {
			d.decodeRow(b, from+r, scratch.bytes[r*rowBytes:], chosen, scratch)
		}
		from += rows
	}
	return nil
}

func (l Layout) decodeRow(b *format.Block, row int, p []byte, chosen *format.Selection, scratch *rowScratch) {
	first := row * b.Channels
	data := b.Data[first:][:b.Channels]
	if l.isNative() && chosen.Whole && len(b.Exact) == 0 {
		copy(bytesOf(data), p)
		return
	}
	scratch.values = room.Resized(scratch.values, b.Channels)
	values := scratch.values
	if len(b.Exact) > 0 {
		values = b.Exact[first:][:b.Channels]
	}
	l.Stored.Gather(values, p, chosen.Indices)
	if l.Zero != 0 || l.FullScale != 1 {
		gain := 1 / l.FullScale // a power of two, so exact
		for column, v := range values {
			values[column] = (v - l.Zero) * gain
		}
	}
	for column, v := range values {
		data[column] = float32(v)
	}
	if len(b.Integers) > 0 {
		for column, index := range chosen.Indices {
			b.Integers[first+column] = l.Stored.Load(p[index*l.Stored.Size:])
		}
	}
}
