package table

import (
	"github.com/rffbank/rffbank/internal/fileio/sheet"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/long"
)

var writtenDelimiters = map[format.Name]rune{"csv": ',', "tsv": '\t', "txt": whitespace}

func create(out *format.Output) (format.Encoder, error) {
	w := sheet.NewWriter(out, writtenDelimiters[out.Format])
	if t := long.Of(out); t != nil {
		sink := &longSink{Writer: w, layout: t.Layout, cells: make([]string, len(t.Columns))}
		return t.NewEncoder(out, sink), writeHeader(w, out, t.Header)
	}

	out.KeepsTimes = true
	header := out.TimeNames()
	// Bare numbers stay bare, as numpy.loadtxt wants them. Only a CSV from an array is given names.
	_, fromTable := out.Source.Decoder.(*wideDecoder)
	if out.Source.Unnamed && header == nil && (out.Format == "txt" || fromTable) {
		return &wideEncoder{table: w}, nil
	}
	for _, c := range out.Channels {
		header = append(header, format.Heading(c))
	}
	return &wideEncoder{table: w}, writeHeader(w, out, header)
}

func writeHeader(w *sheet.Writer, out *format.Output, header []string) error {
	if header == nil {
		return nil
	}
	if out.Format == "txt" && header[0] == "" {
		// Between spaces, an index cannot go without a name.
		header = append([]string{"index"}, header[1:]...)
	}
	return w.WriteText(header)
}

// wideEncoder writes the time, if the source has times or a rate, and then a column for each channel.
type wideEncoder struct {
	table *sheet.Writer
	cells []string
}

func (e *wideEncoder) Encode(f *format.Frame) error {
	for row := range f.Block.Rows {
		e.cells = f.Block.AppendTimes(e.cells[:0], row)
		for i, time := range e.cells {
			e.cells[i] = sheet.Protect(time)
		}
		for column := range f.Columns {
			e.cells = append(e.cells, f.Text(row, column))
		}
		if err := e.table.Write(e.cells); err != nil {
			return err
		}
	}
	return e.table.Flush()
}

func (e *wideEncoder) Finish(int64) error { return e.table.Flush() }

type longSink struct {
	*sheet.Writer
	layout long.Layout
	cells  []string
}

func (s *longSink) Write(row long.Sample) error {
	s.layout.Place(s.cells, row)
	return s.WriteText(s.cells)
}
