package parquet

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	schema "github.com/parquet-go/parquet-go/format"

	"github.com/rffbank/rffbank/internal/engine/room"
)

// checkedChunk is a column chunk whose pages are looked at before the library gets them. The library would allocate
// whatever a page claims, and fails on a page of nulls that has nothing to decompress.
type checkedChunk struct {
	*parquet.FileColumnChunk
	stored *io.SectionReader
}

func (c checkedChunk) Pages() parquet.Pages {
	const headerBytes = 512
	in := bufio.NewReaderSize(c.stored, headerBytes)
	return c.PagesFrom(&pageStream{in: in, left: c.stored.Size(), headers: thrift.NewDecoder(compact.NewReader(in)), at: -1})
}

var compact = &thrift.CompactProtocol{}

// pageStream gives a chunk's pages with their headers written anew. It can only be read in order.
type pageStream struct {
	in      *bufio.Reader
	headers *thrift.Decoder
	// left is the size of the chunk, which no page can exceed.
	left int64

	header bytes.Reader
	body   io.LimitedReader
	// at is the offset that the next read must have, or −1 before the first.
	at int64
}

func (s *pageStream) ReadAt(p []byte, offset int64) (int, error) {
	if s.at >= 0 && offset != s.at {
		return 0, errors.New("its dictionary does not come first; the file is damaged")
	}
	if s.header.Len() == 0 && s.body.N == 0 {
		if err := s.nextPage(); err != nil {
			return 0, err
		}
	}
	from := io.Reader(&s.body)
	if s.header.Len() > 0 {
		from = &s.header
	}
	n, err := from.Read(p)
	s.at = offset + int64(n)
	return n, err
}

func (s *pageStream) nextPage() error {
	if _, err := s.in.Peek(1); err != nil {
		return err
	}
	var h schema.PageHeader
	if err := s.headers.Decode(&h); err != nil {
		return err
	}
	if h.CompressedPageSize < 0 || int64(h.CompressedPageSize) > s.left {
		return errors.New("a page is larger than its column; the file is damaged")
	}
	// A page is held as stored, decompressed and decoded, with the levels and the offset of each value.
	const perValue = 16
	values := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues, h.DictionaryPageHeader.V.NumValues)
	if err := room.Check(float64(int64(h.CompressedPageSize)+3*int64(h.UncompressedPageSize)+perValue*int64(values)), "a page"); err != nil {
		return err
	}
	if v2 := &h.DataPageHeaderV2.V; h.DataPageHeaderV2.Valid && v2.DefinitionLevelsByteLength+v2.RepetitionLevelsByteLength == h.CompressedPageSize {
		v2.IsCompressed = thrift.New(false)
	}
	header, err := thrift.Marshal(compact, &h)
	s.header.Reset(header)
	s.body = io.LimitedReader{R: s.in, N: int64(h.CompressedPageSize)}
	return err
}
