// Package records reads and writes a stream of checksummed records, and the numbers inside them.
//
// A record is a uint32 length, that many bytes, and the CRC-32C of the lengths and bytes of all records so far.
// So a record is checked before it is used, and one that is lost, repeated or moved is noticed.
// Everything is little-endian.
package records

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
)

// ErrDamaged is wrapped by every error about a stream's content.
var ErrDamaged = errors.New("damaged")

var (
	order      = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// Writer builds one record at a time. Errors wait for Flush.
type Writer struct {
	out    *bufio.Writer
	record []byte
	sum    uint32
}

// NewWriter returns a Writer on w.
func NewWriter(w io.Writer) *Writer { return &Writer{out: bufio.NewWriterSize(w, 1<<20)} }

// Bytes adds raw bytes to the record.
func (w *Writer) Bytes(b []byte) { w.record = append(w.record, b...) }

// Int adds an integer, in 8 bytes.
func (w *Writer) Int(v int64) { w.record = order.AppendUint64(w.record, uint64(v)) }

// Bool adds an integer that is 0 or 1.
func (w *Writer) Bool(v bool) {
	if v {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Scalars adds an array of separate variables, so that one list of fields can serve to write and to read.
func (w *Writer) Scalars(from ...*float64) {
	values := make([]float64, len(from))
	for i, v := range from {
		values[i] = *v
	}
	w.Floats(values...)
}

// Text adds a length and that many bytes.
func (w *Writer) Text(s string) {
	w.Int(int64(len(s)))
	w.record = append(w.record, s...)
}

// Floats adds a uint32 count, a byte giving the size of a value, and the values. They take 4 bytes each if
// that loses nothing, and otherwise 8.
func (w *Writer) Floats(values ...float64) {
	size := byte(4)
	for _, v := range values {
		if float64(float32(v)) != v && !math.IsNaN(v) {
			size = 8
			break
		}
	}
	record := append(order.AppendUint32(w.record, uint32(len(values))), size)
	for _, v := range values {
		if size == 4 {
			record = order.AppendUint32(record, math.Float32bits(float32(v)))
		} else {
			record = order.AppendUint64(record, math.Float64bits(v))
		}
	}
	w.record = record
}

// End writes the record and starts the next.
func (w *Writer) End() {
	length := order.AppendUint32(nil, uint32(len(w.record)))
	w.sum = crc32.Update(crc32.Update(w.sum, castagnoli, length), castagnoli, w.record)
	// A bufio.Writer keeps its first error for Flush.
	_, _ = w.out.Write(length)
	_, _ = w.out.Write(order.AppendUint32(w.record, w.sum))
	w.record = w.record[:0]
}

// Flush writes what is buffered, and returns the first error of any write.
func (w *Writer) Flush() error { return w.out.Flush() }

// Reader takes one record apart at a time. After the first error it returns zeros, and Err tells.
type Reader struct {
	in     *bufio.Reader
	buffer bytes.Buffer
	record []byte
	sum    uint32
	count  int
	err    error
}

// NewReader returns a Reader on r.
func NewReader(r io.Reader) *Reader { return &Reader{in: bufio.NewReaderSize(r, 1<<16)} }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Fail notes that the current record holds something impossible.
func (r *Reader) Fail(problem string) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: record %d %s", ErrDamaged, r.count, problem)
	}
	r.record = nil
}

// Next moves to the next record, skipping what is left of this one.
func (r *Reader) Next() {
	r.count++
	r.buffer.Reset()
	if !r.fill(4) || !r.fill(int64(order.Uint32(r.buffer.Bytes()))+4) {
		return
	}
	all := r.buffer.Bytes()
	end := len(all) - 4
	if r.record, r.sum = all[4:end], crc32.Update(r.sum, castagnoli, all[:end]); r.sum != order.Uint32(all[end:]) {
		r.Fail("fails its checksum")
	}
}

// fill grows the buffer only as bytes arrive, so a false length costs no memory.
func (r *Reader) fill(n int64) bool {
	if r.err == nil {
		if _, err := io.CopyN(&r.buffer, r.in, n); errors.Is(err, io.EOF) {
			r.Fail("is cut off")
		} else {
			r.err = err
		}
	}
	return r.err == nil
}

// Finish checks that nothing follows the current record, and returns Err.
func (r *Reader) Finish() error {
	if _, err := r.in.Peek(1); err == nil {
		r.Fail("should be the last, but more follows")
	}
	return r.err
}

// Rest returns what is left of the record. It is valid until Next.
func (r *Reader) Rest() []byte { return r.take(len(r.record)) }

func (r *Reader) take(n int) []byte {
	if r.err != nil || n > len(r.record) {
		r.Fail("is too short")
		return nil
	}
	taken := r.record[:n]
	r.record = r.record[n:]
	return taken
}

// Int reads an integer, which must be from 0 to most.
func (r *Reader) Int(most int64) int64 {
	b := r.take(8)
	if b == nil {
		return 0
	}
	v := int64(order.Uint64(b))
	if v < 0 || v > most {
		r.Fail(fmt.Sprintf("has the count %d, where %d is the most", v, most))
		return 0
	}
	return v
}

// Bool reads an integer that is 0 or 1.
func (r *Reader) Bool() bool { return r.Int(1) == 1 }

// Text reads a string.
func (r *Reader) Text() string { return string(r.take(int(r.Int(math.MaxInt32)))) }

// AppendFloats reads an array of any length.
func (r *Reader) AppendFloats(to []float64) []float64 {
	head := r.take(5)
	if head == nil {
		return to
	}
	size := int(head[4])
	if size != 4 && size != 8 {
		r.Fail(fmt.Sprintf("has values of %d bytes", size))
	}
	data := r.take(int(min(uint64(order.Uint32(head))*uint64(size), math.MaxInt)))
	for ; len(data) > 0; data = data[size:] {
		if size == 4 {
			to = append(to, float64(math.Float32frombits(order.Uint32(data))))
		} else {
			to = append(to, math.Float64frombits(order.Uint64(data)))
		}
	}
	return to
}

// Floats reads an array that must be as long as to.
func (r *Reader) Floats(to []float64) {
	if got := r.AppendFloats(to[:0:len(to)]); len(got) != len(to) {
		r.Fail(fmt.Sprintf("has %d values where %d belong", len(got), len(to)))
	}
}

// Scalars reads an array into separate variables.
func (r *Reader) Scalars(to ...*float64) {
	values := make([]float64, len(to))
	r.Floats(values)
	for i, v := range values {
		*to[i] = v
	}
}
