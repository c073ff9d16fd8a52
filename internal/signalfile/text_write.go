package signalfile

import (
	"encoding/csv"
	"io"
	"slices"
)

// tableWriter writes one dialect whatever the source's was: UTF-8, LF and a decimal point.
type tableWriter struct {
	out io.Writer
	csv *csv.Writer
}

func newTableWriter(out io.Writer, format Format) *tableWriter {
	w := &tableWriter{out: out, csv: csv.NewWriter(out)}
	switch format {
	case TSV:
		w.csv.Comma = '\t'
	case Text:
		w.csv.Comma = whitespace
	}
	return w
}

// write writes cells that are numbers, or already protected.
func (w *tableWriter) write(cells []string) error {
	if w.csv.Comma == whitespace {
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
	if err := w.flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w.out, "\"\"\n")
	return err
}

func (w *tableWriter) writeText(cells []string) error {
	cells = slices.Clone(cells)
	for i, cell := range cells {
		cells[i] = protect(cell)
	}
	return w.write(cells)
}

func (w *tableWriter) flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

// wideEncoder writes the time, if the source has times or a rate, and then a column for each channel.
type wideEncoder struct {
	table *tableWriter
	timed bool
	cells []string
}

func newWideEncoder(out *output, format Format) (encoder, error) {
	source := out.source
	header := slices.Clone(source.info.Time)
	if header == nil && source.selected.Rate > 0 {
		header = []string{"time"}
	}
	e := &wideEncoder{table: newTableWriter(out, format), timed: header != nil}

	// Bare numbers stay bare, as numpy.loadtxt wants them. Only a CSV from an array is given names.
	if source.unnamed && !e.timed && (format == Text || source.info.Format.isTable()) {
		return e, nil
	}
	for _, c := range out.channels {
		header = append(header, c.heading())
	}
	return e, e.table.writeText(header)
}

func (e *wideEncoder) encode(f *frame) error {
	b := f.block
	for row := range b.Rows {
		e.cells = e.cells[:0]
		times := b.times[row*b.timeWidth:][:b.timeWidth]
		if b.long {
			// Each series has its own, and the first stands for the row.
			times = times[:min(len(times), 1)]
		}
		for _, time := range times {
			e.cells = append(e.cells, protect(time))
		}
		if e.timed && b.timeWidth == 0 {
			e.cells = append(e.cells, b.Time(row, 0))
		}
		for column := range f.columns {
			e.cells = append(e.cells, f.text(row, column))
		}
		if err := e.table.write(e.cells); err != nil {
			return err
		}
	}
	return e.table.flush()
}

func (e *wideEncoder) finish(int64) error { return e.table.flush() }
