package sheet

import (
	"encoding/csv"
	"io"
	"slices"
)

// Writer writes one dialect whatever the source's was: UTF-8, LF and a decimal point.
type Writer struct {
	out io.Writer
	csv *csv.Writer
}

// NewWriter returns a writer that separates cells by a delimiter.
func NewWriter(out io.Writer, delimiter rune) *Writer {
	w := &Writer{out: out, csv: csv.NewWriter(out)}
	w.csv.Comma = delimiter
	return w
}

// Write writes cells that are numbers, or already protected.
func (w *Writer) Write(cells []string) error {
	if w.csv.Comma == ' ' {
		// An empty cell would vanish between spaces.
		for i, cell := range cells {
			if cell == "" {
				cells[i] = "NA"
			}
		}
	}
	if len(cells) > 1 || len(cells) == 1 && cells[0] != "" {
		return w.csv.Write(cells)
	}
	// csv.Writer would leave a blank line, which most readers skip.
	if err := w.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w.out, "\"\"\n")
	return err
}

// WriteText protects and writes cells.
func (w *Writer) WriteText(cells []string) error {
	cells = slices.Clone(cells)
	for i, cell := range cells {
		cells[i] = Protect(cell)
	}
	return w.Write(cells)
}

// Flush passes on the rows so far.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}
