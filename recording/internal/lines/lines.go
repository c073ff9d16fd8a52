// Package lines reads the numbered lines of a text, in time that follows its length.
package lines

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/text/message"
)

// MaxBytes bounds memory when a file is not text at all.
const MaxBytes = 64 << 20

// Reader reads lines that end in LF, CRLF or CR. Tables are read by line, not through one csv.Reader,
// because that hides empty lines, which matter in a single column.
type Reader struct {
	// Number is that of the last line read.
	Number int

	in      io.Reader
	chunk   []byte
	decoder io.WriteCloser // into text
	text    bytes.Buffer
	// searched is how much of text is known to hold no line ending.
	searched int
	afterCR  bool
	err      error // of in, which counts once text is used up

	replay []string // lines that were looked at and put back
	// open is the number of a last line that has no ending, or 0.
	open int
}

// NewReader reads text in the encoding that its byte-order mark names, or else in the given one.
func NewReader(in io.Reader, unmarked encoding.Encoding) *Reader {
	r := &Reader{in: in, chunk: make([]byte, 64<<10)}
	r.decoder = transform.NewWriter(&r.text, unicode.BOMOverride(unmarked.NewDecoder()))
	return r
}

// Of reads the given lines, the first of which follows line number before.
func Of(lines []string, before int) *Reader {
	return &Reader{Number: before, replay: lines, err: io.EOF}
}

// Next returns the next line without its ending, or io.EOF.
func (r *Reader) Next() (string, error) {
	if len(r.replay) > 0 {
		line := r.replay[0]
		r.replay = r.replay[1:]
		r.Number++
		return line, nil
	}
	for !r.hasLine() && r.err == nil {
		r.fill()
	}
	line := r.text.Bytes()[:r.searched]
	switch {
	case len(line) > MaxBytes:
		return "", message.Errorf("line %d is over %d MiB long; if the file is not text, give its --format or --sample-type", r.Number+1, MaxBytes>>20)
	case len(line) < r.text.Len():
		r.afterCR = r.text.Bytes()[len(line)] == '\r'
	case len(line) > 0 && errors.Is(r.err, io.EOF):
		r.open = r.Number + 1
	default:
		return "", r.err
	}
	if !utf8.Valid(line) && isBinary(r.text.Bytes()) {
		return "", ErrNotText
	}
	if !utf8.Valid(line) {
		return "", message.Errorf("line %d is not UTF-8, and a file does not say which code page it has; "+
			"save it as UTF-8, or name a table's with --encoding (Excel's in western countries is windows-1252); "+
			"if it is raw samples, give --sample-type and --width", r.Number+1)
	}
	r.text.Next(len(line) + 1)
	r.searched = 0
	r.Number++
	return string(line), nil
}

// ErrNotText is the error of a file that holds binary data.
var ErrNotText = message.Errorf("it is not text; if it is raw samples give --sample-type and --width, or else its --format, " +
	"or --encoding if it is UTF-16 without a byte-order mark")

// isBinary looks for the control characters that no text has in any code page.
func isBinary(content []byte) bool {
	return slices.ContainsFunc(content, func(c byte) bool { return c < '\b' })
}

// hasLine moves searched to the first line ending, and reports whether there is one or the line is too long.
func (r *Reader) hasLine() bool {
	if r.afterCR && r.text.Len() > 0 {
		if r.text.Bytes()[0] == '\n' {
			r.text.Next(1)
		}
		r.afterCR = false
	}
	text := r.text.Bytes()
	for r.searched < len(text) && text[r.searched] != '\n' && text[r.searched] != '\r' {
		r.searched++
	}
	return r.searched < len(text) || r.searched > MaxBytes
}

func (r *Reader) fill() {
	n, err := r.in.Read(r.chunk)
	// The buffer doubles as it grows, and the line is then copied out.
	if n > r.text.Available() {
		if r.err = room.Check(float64(4*int64(r.text.Len())), fmt.Sprint("line ", r.Number+1)); r.err != nil {
			return
		}
	}
	_, decodeErr := r.decoder.Write(r.chunk[:n])
	if decodeErr == nil && errors.Is(err, io.EOF) {
		decodeErr = r.decoder.Close()
	}
	r.err = cmp.Or(decodeErr, err)
}

// Ready reports whether Next would return without waiting for the input.
func (r *Reader) Ready() bool { return len(r.replay) > 0 || r.hasLine() || r.err != nil }

// Unfinished reports whether the text ended within the last line read.
func (r *Reader) Unfinished() bool { return r.Number == r.open }

// Peek returns the next lines, and leaves them to be read. It goes on while more says so of those that it has.
// A failure of the input after the first line only ends them, and Next comes to it in its turn.
func (r *Reader) Peek(more func(lines []string) bool) ([]string, error) {
	var lines []string
	for len(lines) == 0 || more(lines) {
		line, err := r.Next()
		if errors.Is(err, io.EOF) || err != nil && errors.Is(err, r.err) && len(lines) > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	r.replay = append(lines, r.replay...)
	r.Number -= len(lines)
	return lines, nil
}
