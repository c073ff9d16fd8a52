// Package spool keeps many streams of bytes in scratch space.
package spool

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
)

// pageBytes is the bytes of a stream that are held in memory before going to disk.
const pageBytes = 4096

// Spool holds many byte streams that are written in any interleaving and then read independently,
// in memory that does not grow with their length. Full pages go to one temporary file, each followed
// by the offset reserved for its stream's next page. A short stream never touches the disk.
type Spool struct {
	file    *os.File
	end     int64
	streams []chain
}

type chain struct {
	first, next int64 // offsets of the first page and of the one to come
	pages       int64
	tail        []byte
}

// Write appends to a stream. Streams are numbered from 0.
func (s *Spool) Write(stream int, p []byte) error {
	for len(s.streams) <= stream {
		s.streams = append(s.streams, chain{})
	}
	st := &s.streams[stream]
	for len(p) > 0 {
		n := min(len(p), pageBytes-len(st.tail))
		st.tail, p = append(st.tail, p[:n]...), p[n:]
		if len(st.tail) == pageBytes {
			if err := s.flush(st); err != nil {
				return fmt.Errorf("no scratch space (set TMPDIR to a directory with room): %w", err)
			}
		}
	}
	return nil
}

func (s *Spool) reserve() int64 {
	offset := s.end
	s.end += pageBytes + 8
	return offset
}

func (s *Spool) flush(st *chain) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "rffbank-*.tmp"); err != nil {
			return err
		}
		// Unix keeps an open file without its name, so not even a kill leaves it behind.
		// Windows refuses, and Close removes it.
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

// Close frees the scratch space.
func (s *Spool) Close() {
	if s.file != nil {
		s.file.Close()
		os.Remove(s.file.Name())
	}
}

// Reader reads a stream from its start. Nothing may be written after this.
func (s *Spool) Reader(stream int) *Reader {
	if stream >= len(s.streams) {
		return &Reader{}
	}
	st := s.streams[stream]
	return &Reader{file: s.file, next: st.first, pages: st.pages, tail: st.tail}
}

// Reader reads one stream.
type Reader struct {
	file               *os.File
	next, pages        int64
	page, unread, tail []byte
}

func (r *Reader) Read(p []byte) (int, error) {
	switch {
	case len(r.unread) > 0:
	case r.pages > 0:
		r.page = slices.Grow(r.page[:0], pageBytes+8)[:pageBytes+8]
		if _, err := r.file.ReadAt(r.page, r.next); err != nil {
			return 0, err
		}
		r.unread, r.next, r.pages = r.page[:pageBytes], int64(binary.LittleEndian.Uint64(r.page[pageBytes:])), r.pages-1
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
func (r *Reader) ReadByte() (byte, error) {
	var p [1]byte
	_, err := r.Read(p[:])
	return p[0], err
}

// AppendText adds a string in the form that ReadText returns.
func AppendText(p []byte, text string) []byte {
	return append(binary.AppendUvarint(p, uint64(len(text))), text...)
}

// ReadText returns the next string.
func (r *Reader) ReadText() (string, error) {
	if n, size := binary.Uvarint(r.unread); size > 0 && n <= uint64(len(r.unread)-size) {
		// As a rule it lies within the page at hand.
		text := string(r.unread[size:][:n])
		r.unread = r.unread[size+int(n):]
		return text, nil
	}
	n, err := binary.ReadUvarint(r)
	if err != nil {
		return "", err
	}
	p := make([]byte, n)
	_, err = io.ReadFull(r, p)
	return string(p), err
}
