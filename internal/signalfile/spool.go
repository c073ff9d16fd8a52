package signalfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
)

// spoolPage is the bytes of a stream that are held in memory before going to disk.
const spoolPage = 4096

// spool holds many byte streams that are written in any interleaving and then read independently,
// in memory that does not grow with their length. Full pages go to one temporary file, each followed
// by the offset reserved for its stream's next page. A short stream never touches the disk.
type spool struct {
	file    *os.File
	end     int64
	streams []spoolStream
}

type spoolStream struct {
	first, next int64 // offsets of the first page and of the one to come
	pages       int64
	tail        []byte
}

func (s *spool) write(stream int, p []byte) error {
	for len(s.streams) <= stream {
		s.streams = append(s.streams, spoolStream{})
	}
	st := &s.streams[stream]
	for len(p) > 0 {
		n := min(len(p), spoolPage-len(st.tail))
		st.tail, p = append(st.tail, p[:n]...), p[n:]
		if len(st.tail) == spoolPage {
			if err := s.flush(st); err != nil {
				return fmt.Errorf("no scratch space (set TMPDIR to a directory with room): %w", err)
			}
		}
	}
	return nil
}

func (s *spool) reserve() int64 {
	offset := s.end
	s.end += spoolPage + 8
	return offset
}

func (s *spool) flush(st *spoolStream) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "rffbank-*.tmp"); err != nil {
			return err
		}
		// Unix keeps an open file without its name, so not even a kill leaves it behind.
		// Windows refuses, and close removes it.
		_ = os.Remove(s.file.Name())
	}
	if st.pages == 0 {
		st.first = s.reserve()
		st.next = st.first
	}
	offset := st.next
	st.next = s.reserve()
	page := binary.LittleEndian.AppendUint64(st.tail, uint64(st.next))
	_, err = s.file.WriteAt(page, offset)
	st.tail, st.pages = page[:0], st.pages+1
	return err
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		os.Remove(s.file.Name())
	}
}

// reader reads a stream from its start. Nothing may be written after this.
func (s *spool) reader(stream int) *spoolReader {
	if stream >= len(s.streams) {
		return &spoolReader{}
	}
	st := s.streams[stream]
	return &spoolReader{file: s.file, next: st.first, pages: st.pages, tail: st.tail}
}

type spoolReader struct {
	file               *os.File
	next, pages        int64
	page, unread, tail []byte
}

func (r *spoolReader) Read(p []byte) (int, error) {
	switch {
	case len(r.unread) > 0:
	case r.pages > 0:
		r.page = resized(r.page, spoolPage+8)
		if _, err := r.file.ReadAt(r.page, r.next); err != nil {
			return 0, err
		}
		r.unread, r.next, r.pages = r.page[:spoolPage], int64(binary.LittleEndian.Uint64(r.page[spoolPage:])), r.pages-1
	case len(r.tail) > 0:
		r.unread, r.tail = r.tail, nil
	default:
		return 0, io.EOF
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// ReadByte lets binary.ReadUvarint read the stream.
func (r *spoolReader) ReadByte() (byte, error) {
	var p [1]byte
	_, err := r.Read(p[:])
	return p[0], err
}

// appendText adds a string in the form that readText returns.
func appendText(p []byte, text string) []byte {
	return append(binary.AppendUvarint(p, uint64(len(text))), text...)
}

func (r *spoolReader) readText() (string, error) {
	n, err := binary.ReadUvarint(r)
	if err != nil {
		return "", err
	}
	p := make([]byte, n)
	_, err = io.ReadFull(r, p)
	return string(p), err
}
