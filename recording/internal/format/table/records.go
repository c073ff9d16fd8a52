package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/lines"
)

// Two delimiters that are not plain characters.
const (
	whitespace  = ' '    // any run of spaces and tabs
	noDelimiter = '\x1F' // the ASCII unit separator, which leaves a line whole
)

// recordReader splits lines into cells, with CSV's quoting.
type recordReader struct {
	*lines.Reader
	delimiter rune
	cells     []string
	wasQuoted bool          // whether the last record had a quotation mark
	quoting   *bufio.Reader // reused, since csv.NewReader would allocate one a line
}

// record returns the next record's cells, trimmed, and valid until the next call. A blank line has none.
func (r *recordReader) record() ([]string, error) {
	line, err := r.Next()
	if err != nil {
		return nil, err
	}
	if len(line) > cap(r.cells)*shortestCheckedCell {
		if err := checkCells(line, r.Number, cellBytes); err != nil {
			return nil, err
		}
	}
	r.cells, r.wasQuoted = r.cells[:0], strings.Contains(line, `"`)
	switch {
	case strings.Trim(line, " ") == "":
	case r.wasQuoted:
		return r.quotedRecord(line)
	case r.delimiter == whitespace:
		r.cells = slices.AppendSeq(r.cells, strings.FieldsSeq(line))
	default:
		for cell := range strings.SplitSeq(line, string(r.delimiter)) {
			r.cells = append(r.cells, strings.TrimSpace(cell))
		}
	}
	return r.cells, nil
}

// These are the bytes that a cell takes while its line is split, and while its table's form is worked out.
const cellBytes, sniffedCellBytes = 100, 1000

// shortestCheckedCell spares the rows of a table the check, since they have no more cells than those before.
const shortestCheckedCell = 32

// checkCells refuses a line before it is split, if it has too many cells by any delimiter.
func checkCells(line string, number int, bytesEach int64) error {
	const short = 1 << 16
	if len(line) < short {
		return nil
	}
	cells := 0
	for range strings.FieldsSeq(line) {
		cells++
	}
	for _, delimiter := range []string{",", ";", "\t", "|"} {
		cells = max(cells, strings.Count(line, delimiter)+1)
	}
	if cells > format.MaxChannels {
		return fmt.Errorf("line %d has %d cells, and the limit is %d; if it is one channel, give each sample a line", number, cells, format.MaxChannels)
	}
	return room.Check(float64(int64(cells)*bytesEach), fmt.Sprintf("line %d, with its %d cells,", number, cells))
}

// maxRecordLines keeps a stray quotation mark from swallowing a file.
const maxRecordLines = 10_000

func (r *recordReader) quotedRecord(line string) ([]string, error) {
	cells, err := r.unquote(line, false)
	if err == nil {
		return cells, nil
	}
	// A quote inside a cell, as in 5" disk, is plain text. Only an open one continues the record.
	quotes := strings.Count(line, `"`)
	if !errors.Is(err, csv.ErrQuote) || quotes%2 == 0 {
		return r.unquote(line, true)
	}
	neverClosed := fmt.Errorf("line %d: a quotation mark is never closed; close or remove it", r.Number)
	parts, size := []string{line}, len(line)
	for quotes%2 == 1 {
		more, err := r.Next()
		if errors.Is(err, io.EOF) || len(parts) == maxRecordLines || size > lines.MaxBytes {
			return nil, neverClosed
		} else if err != nil {
			return nil, err
		}
		parts, size, quotes = append(parts, more), size+len(more), quotes+strings.Count(more, `"`)
	}
	line = strings.Join(parts, "\n")
	if err := checkCells(line, r.Number, sniffedCellBytes); err != nil {
		return nil, err
	}
	if cells, err = r.unquote(line, false); err != nil {
		return nil, neverClosed
	}
	return cells, nil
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
