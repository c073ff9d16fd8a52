package parquet

import (
	"encoding/binary"
	"io"
	"slices"
)

// trailerBytes end a file: the length of its footer, and its signature.
const trailerBytes = 8

// withValues returns a file in which each key of the metadata has a value. The format lets it have none, and the library does not.
func withValues(file io.ReaderAt, size int64) (_ io.ReaderAt, newSize int64, err error) {
	trailer := make([]byte, trailerBytes)
	if _, err := file.ReadAt(trailer, size-trailerBytes); err != nil {
		return nil, 0, err
	}
	footer := make([]byte, binary.LittleEndian.Uint32(trailer)) // The library has found that it fits the file.
	start := size - trailerBytes - int64(len(footer))
	if _, err := file.ReadAt(footer, start); err != nil {
		return nil, 0, err
	}
	m := mender{in: footer}
	m.copyStruct(nil)
	m.out = append(binary.LittleEndian.AppendUint32(m.out, uint32(len(m.out))), trailer[4:]...)
	return spliced{file, start, m.out}, start + int64(len(m.out)), nil
}

// spliced is a file with another ending. No read spans the seam.
type spliced struct {
	io.ReaderAt
	seam   int64
	ending []byte
}

func (s spliced) ReadAt(p []byte, offset int64) (int, error) {
	if offset < s.seam {
		return s.ReaderAt.ReadAt(p, offset)
	}
	if n := copy(p, s.ending[min(offset-s.seam, int64(len(s.ending))):]); n < len(p) {
		return n, io.EOF
	}
	return len(p), nil
}

// The types of Thrift's compact protocol that take any bytes. Parquet uses no maps.
const (
	thriftByte = 3 + iota
	thriftInt16
	thriftInt32
	thriftInt64
	thriftDouble
	thriftBinary
	thriftList
	thriftStruct = 12
)

// keyValuePaths are the numbers of the fields that lead to a KeyValue: the file's, and a column chunk's.
var keyValuePaths = [][]int{{5}, {4, 1, 3, 8}}

// mender copies a footer. It panics at damage, as the library does.
type mender struct{ in, out []byte }

func (m *mender) take(n uint64) []byte {
	taken := m.in[:n:len(m.in)]
	m.in, m.out = m.in[n:], append(m.out, taken...)
	return taken
}

func (m *mender) varint() uint64 {
	v, n := binary.Uvarint(m.in)
	m.take(uint64(max(n, 1)))
	return v
}

func (m *mender) copyStruct(path []int) {
	const stop, deepest = 0, 16
	if len(path) > deepest {
		panic("its footer is nested too deeply")
	}
	id := 0
	for m.in[0] != stop {
		header := m.take(1)[0]
		if id += int(header >> 4); header>>4 == 0 {
			id = int(m.varint() / 2)
		}
		m.copyValue(header&0xF, append(path, id))
	}
	if id == 1 && slices.ContainsFunc(keyValuePaths, func(p []int) bool { return slices.Equal(p, path) }) {
		m.out = append(m.out, 1<<4|thriftBinary, 0) // the next field, an empty text
	}
	m.take(1)
}

func (m *mender) copyValue(kind byte, path []int) {
	switch kind {
	case thriftByte:
		m.take(1)
	case thriftInt16, thriftInt32, thriftInt64:
		m.varint()
	case thriftDouble:
		m.take(8)
	case thriftBinary:
		m.take(m.varint())
	case thriftStruct:
		m.copyStruct(path)
	case thriftList:
		header := m.take(1)[0]
		count, element := uint64(header>>4), max(header&0xF, thriftByte) // In a list, a boolean is a byte.
		if count == 0xF {
			count = m.varint()
		}
		if element == thriftList || count > uint64(len(m.in)) {
			panic("its footer has an impossible list")
		}
		for range count {
			m.copyValue(element, path)
		}
	}
}
