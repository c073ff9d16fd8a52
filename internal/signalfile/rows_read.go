package signalfile

import (
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"
)

const (
	// A thread reads at least leastShareBytes, which repays waking it.
	leastShareBytes = 1 << 20
	// mostReaders is enough to fill the memory bus, and leaves the other cores to the filters.
	mostReaders = 8
)

// rowDecoder reads rows of a known number.
type rowDecoder struct {
	rowLayout
	// in holds only the samples. If it is an io.ReaderAt too, threads share a large block.
	in       io.Reader
	channels int
	scratch  [mostReaders]rowScratch
}

// rowScratch is one thread's memory for converting rows.
type rowScratch struct {
	section io.SectionReader
	bytes   []byte
	values  []float64
}

func (d *rowDecoder) rowBytes() int { return d.channels * d.stored.size }

func (d *rowDecoder) decode(b *Block, pick *selection) (int, error) {
	file, isFile := d.in.(io.ReaderAt)
	shares := min(b.Rows*d.rowBytes()/leastShareBytes, b.Rows, runtime.GOMAXPROCS(0), mostReaders)
	switch {
	case !isFile:
		return b.Rows, d.decodeRows(b, 0, b.Rows, d.in, pick, &d.scratch[0])
	case shares < 2, b.checksPrecision(0): // which takes each channel's samples in order
		return b.Rows, d.decodeShare(b, file, pick, 0, 1)
	}
	var group errgroup.Group
	for share := range shares {
		group.Go(func() error { return d.decodeShare(b, file, pick, share, shares) })
	}
	return b.Rows, group.Wait()
}

// decodeShare fills one of several equal parts of a block.
func (d *rowDecoder) decodeShare(b *Block, file io.ReaderAt, pick *selection, share, shares int) error {
	from, to := b.Rows*share/shares, b.Rows*(share+1)/shares
	rowBytes, scratch := int64(d.rowBytes()), &d.scratch[share]
	scratch.section = *io.NewSectionReader(file, (b.Start+int64(from))*rowBytes, int64(to-from)*rowBytes)
	return d.decodeRows(b, from, to, &scratch.section, pick, scratch)
}

// decodeRows fills a block's rows from one up to another.
func (d *rowDecoder) decodeRows(b *Block, from, to int, in io.Reader, pick *selection, scratch *rowScratch) error {
	if d.isNative() && pick.whole {
		_, err := io.ReadFull(in, bytesOf(b.Data[from*b.Channels:to*b.Channels]))
		return err
	}
	rowBytes := d.rowBytes()
	for from < to {
		rows := min(to-from, max(1, chunkBytes/rowBytes))
		scratch.bytes = resized(scratch.bytes, rows*rowBytes)
		if _, err := io.ReadFull(in, scratch.bytes); err != nil {
			return err
		}
		for r := range rows {
			d.decodeRow(b, from+r, scratch.bytes[r*rowBytes:], pick, scratch)
		}
		from += rows
	}
	return nil
}

func (l rowLayout) decodeRow(b *Block, row int, p []byte, pick *selection, scratch *rowScratch) {
	first := row * b.Channels
	data := b.Data[first:][:b.Channels]
	if l.isNative() && pick.whole {
		copy(bytesOf(data), p)
		return
	}
	scratch.values = resized(scratch.values, b.Channels)
	values := scratch.values
	if len(b.exact) > 0 {
		values = b.exact[first:][:b.Channels]
	}
	l.stored.gather(values, p, pick.indices)
	if l.zero != 0 || l.fullScale != 1 {
		gain := 1 / l.fullScale // a power of two, so exact
		for column, v := range values {
			values[column] = (v - l.zero) * gain
		}
	}
	for column, v := range values {
		data[column] = float32(v)
	}
	if b.checksPrecision(row) {
		for column, v := range values {
			b.precision.add(column, v)
		}
	}
	if len(b.integers) > 0 {
		for column, index := range pick.indices {
			b.integers[first+column] = l.stored.load(p[index*l.stored.size:])
		}
	}
}
