package parquet

import (
	"errors"
	"io"

	"github.com/rffbank/rffbank/internal/fileio/spool"
)

// pagePool keeps the pages of a row group in scratch space until the group is whole. It is a parquet.BufferPool.
type pagePool struct {
	scratch      spool.Spool
	streams, out int
}

func (p *pagePool) GetBuffer() io.ReadWriteSeeker {
	p.streams++
	p.out++
	return &pageBuffer{scratch: &p.scratch, stream: p.streams - 1}
}

func (p *pagePool) PutBuffer(io.ReadWriteSeeker) {
	p.out--
	if p.out == 0 {
		p.scratch.Close()
		p.scratch, p.streams = spool.Spool{}, 0
	}
}

// pageBuffer is written, and then read from its start.
type pageBuffer struct {
	scratch *spool.Spool
	stream  int
	*spool.Reader
}

func (b *pageBuffer) Write(p []byte) (int, error) { return len(p), b.scratch.Write(b.stream, p) }

func (b *pageBuffer) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekStart {
		return 0, errors.New("a buffer of pages can only be read from its start")
	}
	b.Reader = b.scratch.Reader(b.stream)
	return 0, nil
}
