package signalfile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLineBytes bounds memory when a file is not text at all.
const maxLineBytes = 64 << 20

// lineReader reads numbered lines that end in LF, CRLF or CR. Tables are read by line, not through one
// csv.Reader, because that hides empty lines, which matter in a single column.
type lineReader struct {
	scanner *bufio.Scanner
	number  int
	replay  []string // lines that were looked at and put back
}

// newLineReader reads text in the encoding that its byte-order mark names, or else in the given one.
func newLineReader(in io.Reader, unmarked encoding.Encoding) *lineReader {
	scanner := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(unmarked.NewDecoder())))
	scanner.Buffer(make([]byte, 64<<10), maxLineBytes)
	scanner.Split(scanLine)
	return &lineReader{scanner: scanner}
}

func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end == len(data)-1 && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

func (r *lineReader) next() (string, error) {
	if len(r.replay) > 0 {
		line := r.replay[0]
		r.replay, r.number = r.replay[1:], r.number+1
		return line, nil
	}
	if r.scanner.Scan() {
		r.number++
		if !utf8.Valid(r.scanner.Bytes()) {
			return "", fmt.Errorf("line %d is not UTF-8, and a file does not say which code page it has; "+
				"save it as UTF-8, or name a table's with --encoding (Excel's in western countries is windows-1252)", r.number)
		}
		return r.scanner.Text(), nil
	}
	if err := r.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return "", fmt.Errorf("line %d is over %d MiB long; if the file is not text, give its --format", r.number+1, maxLineBytes>>20)
	} else if err != nil {
		return "", err
	}
	return "", io.EOF
}

// peek returns the next lines, up to a count and about a size, and leaves them to be read.
func (r *lineReader) peek(count, size int) ([]string, error) {
	var lines []string
	for len(lines) < count && size > 0 {
		line, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		lines, size = append(lines, line), size-len(line)
	}
	r.replay, r.number = append(lines, r.replay...), r.number-len(lines)
	return lines, nil
}

// Two delimiters that are not plain characters.
const (
	whitespace  = ' '    // any run of spaces and tabs
	noDelimiter = '\x1F' // the ASCII unit separator, which leaves a line whole
)

// recordReader splits lines into cells, with CSV's quoting.
type recordReader struct {
	*lineReader
	delimiter rune
	cells     []string
	wasQuoted bool          // whether the last record had a quotation mark
	quoting   *bufio.Reader // reused, since csv.NewReader would allocate one a line
}

// record returns the next record's cells, trimmed, and valid until the next call. A blank line has none.
func (r *recordReader) record() ([]string, error) {
	line, err := r.next()
	if err != nil {
		return nil, err
	}
	r.cells, r.wasQuoted = r.cells[:0], strings.Contains(line, `"`)
	switch {
	case strings.Trim(line, " ") == "":
	case r.wasQuoted:
		return r.quotedRecord(line)
	case r.delimiter == whitespace:
		for cell := range strings.FieldsSeq(line) {
			r.cells = append(r.cells, cell)
		}
	default:
		for cell := range strings.SplitSeq(line, string(r.delimiter)) {
			r.cells = append(r.cells, strings.TrimSpace(cell))
		}
	}
	return r.cells, nil
}

func (r *recordReader) quotedRecord(text string) ([]string, error) {
	const maxCellLines = 20
	start := r.number
	for {
		cells, err := r.unquote(text, false)
		if err == nil {
			return cells, nil
		}
		// A quote inside a cell, as in 5" disk, is plain text. Only an open one continues the record.
		if !errors.Is(err, csv.ErrQuote) || strings.Count(text, `"`)%2 == 0 {
			return r.unquote(text, true)
		}
		more, err := r.next()
		if errors.Is(err, io.EOF) || r.number > start+maxCellLines {
			return nil, fmt.Errorf("line %d: a quotation mark is never closed; close or remove it", start)
		} else if err != nil {
			return nil, err
		}
		text += "\n" + more
	}
}

func (r *recordReader) unquote(text string, lazy bool) ([]string, error) {
	if r.delimiter == whitespace {
		text = strings.TrimSpace(strings.ReplaceAll(text, "\t", " "))
	}
	if r.quoting == nil {
		r.quoting = bufio.NewReader(nil)
	}
	r.quoting.Reset(strings.NewReader(text))
	parser := csv.NewReader(r.quoting)
	parser.Comma, parser.LazyQuotes, parser.TrimLeadingSpace = r.delimiter, lazy, r.delimiter != '\t'
	cells, err := parser.Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, err
}

// quoted shows a cell in a message, shortened if it is long.
func quoted(cell string) string {
	const shown = 40
	if len(cell) > shown {
		return strconv.Quote(cell[:shown]) + "…"
	}
	return strconv.Quote(cell)
}
