package signalfile

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rffbank/rffbank/internal/atomicfile"
)

// encoder writes a format's samples.
type encoder interface {
	encode(f *frame) error
	// finish writes what could only be known at the end, given the number of rows.
	finish(rows int64) error
}

// output is what an encoder writes to, and what it is told about it.
type output struct {
	io.Writer
	file     *atomicfile.File // nil for standard output
	source   *Reader
	channels []Channel
	foreign  bool   // the channels are not the source's, so its layout has no place for them
	losses   []Loss // by output column
	notes    []string
	scratch  *spool // for formats that need all samples before they can write any
}

// Writer streams results to a file that appears whole at Commit, or to standard output.
type Writer struct {
	out     output
	path    string
	encoder encoder
	frame   frame
	rows    int64
	failed  error
}

// Create starts an output for results computed from source, whose names, units, times and rate it
// takes. "-" is standard output, where each block is written at once.
func Create(path string, source *Reader, options WriteOptions) (*Writer, error) {
	format, err := FormatOf(path, options.Format)
	if err != nil {
		return nil, writeFailure(path, err)
	}
	if err := atomicfile.CheckDistinct([]string{source.info.Path}, []string{path}); err != nil {
		return nil, err
	}
	if err := checkLabels(options.Classes, format); err != nil {
		return nil, writeFailure(path, err)
	}
	w := &Writer{path: path, frame: frame{classes: options.Classes}, out: output{source: source, scratch: &spool{}}}
	if options.Names != nil {
		w.nameColumns(options.Names)
	} else if err := w.chooseColumns(options.Columns); err != nil {
		return nil, writeFailure(path, err)
	}

	switch {
	case path != standardStream:
		if w.out.file, err = atomicfile.Create(path); err != nil {
			return nil, err
		}
		w.out.Writer = w.out.file
	case !format.streams():
		return nil, writeFailure(path, fmt.Errorf("%s needs a file; name one, or write raw float32 or text", format))
	case options.Stdout != nil:
		w.out.Writer = options.Stdout
	default:
		w.out.Writer = os.Stdout
	}
	if w.encoder, err = newEncoder(&w.out, format); err != nil {
		return nil, w.fail(err)
	}
	w.frame.readsBack = options.ReadBack && w.Quantises()
	return w, nil
}

// Quantises reports whether results are rounded and clipped to a range that was fixed beforehand.
func (w *Writer) Quantises() bool {
	q, ok := w.encoder.(interface{ quantises() bool })
	return ok && q.quantises()
}

func (w *Writer) chooseColumns(columns []int) error {
	source := w.out.source
	if columns == nil {
		columns = allIndices(len(source.selected.Channels))
	}
	if len(columns) == 0 {
		return errors.New("no channel is left to write")
	}
	for _, column := range columns {
		if column < 0 || column >= len(source.selected.Channels) {
			return fmt.Errorf("column %d is not among the %d that are read", column, len(source.selected.Channels))
		}
		channel := source.selected.Channels[column]
		w.out.channels = append(w.out.channels, channel)
		w.out.losses = append(w.out.losses, Loss{Channel: channel.Name})
	}
	w.frame.columns, w.frame.source = columns, source
	return nil
}

func (w *Writer) nameColumns(names []string) {
	source := w.out.source
	for i, name := range names {
		w.out.channels = append(w.out.channels, Channel{Index: i, Name: name, Rate: source.selected.Rate, Length: source.selected.Rows})
		w.out.losses = append(w.out.losses, Loss{Channel: name})
	}
	w.out.foreign, w.frame.columns, w.frame.source = true, make([]int, len(names)), source
}

func newEncoder(out *output, format Format) (encoder, error) {
	switch format {
	case NPY:
		return newNPYEncoder(out)
	case WAV:
		return newWAVEncoder(out)
	case Raw:
		return &rowEncoder{out: out, rowLayout: unscaled(float32LE)}, nil
	case EDF, BDF:
		if edf := out.source.edf; edf != nil && !out.foreign && (format == BDF || edf.header.format() == EDF) {
			return newEDFPatcher(out, format)
		}
		return newEDFBuilder(out, format)
	case LIBSVM:
		return nil, errors.New("LIBSVM is only read; write .csv or .npy")
	}
	if out.source.long != nil && !out.foreign {
		return &longEncoder{out: out, table: newTableWriter(out, format)}, nil
	}
	return newWideEncoder(out, format)
}

// Write writes b.Rows rows of results, one value for each of the writer's columns. b is the block that
// they came from, with Data as it was read; blocks must come in order.
// After a failure the output is discarded.
func (w *Writer) Write(b *Block, values []float32) error {
	if w.failed != nil {
		return w.failed
	}
	if want := b.Rows * len(w.frame.columns); len(values) != want {
		return w.fail(fmt.Errorf("got %d values; %d rows of %d channels need %d", len(values), b.Rows, len(w.frame.columns), want))
	}
	if b.Start != w.rows {
		return w.fail(fmt.Errorf("got the block at row %d; the next row is %d", b.Start, w.rows))
	}
	w.frame.block, w.frame.values = b, values
	if err := w.encoder.encode(&w.frame); err != nil {
		return w.fail(err)
	}
	w.rows += int64(b.Rows)
	return nil
}

// Commit finishes the file with the rows written so far, gives it its name and says what the format
// could not hold.
func (w *Writer) Commit() (Report, error) {
	if w.failed != nil {
		return Report{}, w.failed
	}
	defer w.Abort()
	if err := w.encoder.finish(w.rows); err != nil {
		return Report{}, w.fail(err)
	}
	if w.out.file != nil {
		if err := w.out.file.Commit(); err != nil {
			return Report{}, w.fail(err)
		}
	}
	return newReport(w.rows, &w.out), nil
}

// Abort discards the output. After Commit it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	w.out.scratch.close()
	if w.out.file != nil {
		w.out.file.Abort()
	}
}

func (w *Writer) fail(err error) error {
	w.Abort()
	w.failed = writeFailure(w.path, err)
	return w.failed
}

func writeFailure(path string, err error) error {
	if _, named := errors.AsType[*atomicfile.Error](err); named {
		return err
	}
	if path == standardStream {
		path = "standard output"
	}
	return &atomicfile.Error{Path: path, Err: err}
}
