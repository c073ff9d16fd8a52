package recording

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/fileio/spool"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/place"
)

// Writer streams results to a file that appears whole at Commit, or to standard output.
type Writer struct {
	path    string
	source  *Reader
	file    *atomicfile.File // nil for standard output or an array
	gzip    *gzip.Writer     // nil unless the output is compressed
	out     format.Output
	encoder format.Encoder
	frame   format.Frame
	// rows counts the rows written, and steps those of the blocks, which differ where they are placed by time.
	rows, steps int64
	answers     answers
	// series are those of a live table that have had a row.
	series []*format.Series
	failed error
	// future is nil unless rows ahead are yet to be written.
	future *place.Future
}

// Create starts an output for results computed from source, whose names, units, times and rate it
// takes. "-" is standard output, where each block is written at once.
func Create(path string, source *Reader, options WriteOptions) (*Writer, error) {
	f, gzipped, err := chooseOutput(path, source, options)
	if err != nil {
		return nil, err
	}
	w := &Writer{
		path: path, source: source,
		out: format.Output{
			Path: path, Format: f.Name(), Source: source.source, Selected: source.selected, Exact: source.exact,
			Classes: options.Classes, Scratch: &spool.Spool{},
		},
		frame: format.Frame{Classes: options.Classes, Exact: source.exact && options.Names == nil, Stored: source.source.Stored},
	}
	w.out.Selected.Rows = source.rows
	if options.Names != nil {
		w.nameColumns(options.Names)
	} else if err := w.chooseColumns(options.Columns); err != nil {
		return nil, writeFailure(path, err)
	}
	if source.selected.Live || slices.ContainsFunc(options.Offsets, func(offset float64) bool { return offset != 0 }) {
		w.frame.Offsets, w.out.Wide = options.Offsets, true
	}
	if options.Ahead > 0 {
		var shape format.Block
		source.shape(&shape, 0, false)
		w.future = source.lines.NewFuture(options.Ahead, source.source, source.selected.Channels, shape)
		w.out.Ahead, w.out.Selected.Rows = true, int64(options.Ahead)
		w.out.Exact, w.frame.Exact = false, false
	}
	if w.frame.Offsets != nil && len(w.frame.Offsets) != len(w.frame.Columns) {
		return nil, writeFailure(path, fmt.Errorf("got %d offsets for %d channels", len(w.frame.Offsets), len(w.frame.Columns)))
	}
	for _, c := range w.out.Channels {
		w.out.Losses = append(w.out.Losses, Loss{Channel: c.Name})
	}
	if err := w.open(options.Stdout, gzipped); err != nil {
		return nil, err
	}
	if w.encoder, err = f.Create(&w.out); err != nil {
		return nil, w.fail(err)
	}
	w.frame.ReadsBack = options.ReadBack && w.Quantises()
	return w, nil
}

func (w *Writer) open(stdout io.Writer, gzipped bool) (err error) {
	w.out.Writer = cmp.Or[io.Writer](stdout, os.Stdout)
	if w.path != standardStream && !w.source.in.arrays.IsOutput(w.path) {
		if w.file, err = atomicfile.Create(w.path); err != nil {
			return err
		}
		w.out.Writer, w.out.File = w.file, w.file
	}
	if gzipped {
		w.gzip = gzip.NewWriter(w.out.Writer)
		w.out.Writer, w.out.File = w.gzip, nil
	}
	return nil
}

// Quantises reports whether results are rounded to steps that were fixed beforehand, as in a WAV of integers.
// [WriteOptions.ReadBack] then gives what was written.
func (w *Writer) Quantises() bool { return w.out.Quantises }

func (w *Writer) chooseColumns(columns []int) error {
	selected := w.out.Selected.Channels
	if columns == nil {
		columns = pick.All(len(selected))
	}
	if len(columns) == 0 {
		return errors.New("no channel is left to write")
	}
	for _, column := range columns {
		if column < 0 || column >= len(selected) {
			return fmt.Errorf("column %d is not among the %d that are read", column, len(selected))
		}
	}
	w.out.Channels, w.frame.Columns = pick.At(selected, columns), columns
	return nil
}

func (w *Writer) nameColumns(names []string) {
	for i, name := range names {
		w.out.Channels = append(w.out.Channels, Channel{Index: i, Name: name, Rate: w.out.Selected.Rate, Length: w.out.Selected.Rows})
	}
	w.out.Foreign, w.frame.Columns = true, make([]int, len(names))
}

// Write writes b.Rows rows of results, one value for each of the writer's columns. b is the block that
// they came from, as it was read; blocks must come in order.
// After a failure the output is discarded.
func (w *Writer) Write(b *Block, values []float32) error {
	if w.failed != nil {
		return w.failed
	}
	if want := b.Rows * len(w.frame.Columns); len(values) != want {
		return w.fail(fmt.Errorf("got %d values; %d rows of %d channels need %d", len(values), b.Rows, len(w.frame.Columns), want))
	}
	if b.Start != w.steps {
		return w.fail(fmt.Errorf("got the block at row %d; the next row is %d", b.Start, w.steps))
	}
	w.steps += int64(b.Rows)
	for _, series := range slices.Concat(b.absentSeries, b.held.Series) {
		if series.Index == len(w.series) {
			w.series = append(w.series, series)
		}
	}
	if w.source.steps != nil {
		values = w.answers.toRows(b, values, len(w.frame.Columns))
	}
	w.frame.Block, w.frame.Values = &b.held, values
	if w.future != nil {
		w.future.See(&b.held)
	} else if b.held.Rows > 0 {
		if err := w.encoder.Encode(&w.frame); err != nil {
			return w.fail(err)
		}
	}
	w.rows += int64(b.held.Rows)
	return nil
}

// Annotate marks so many rows, from one that is written already, with a text. EDF and BDF keep it beside the
// source's own annotations, and become EDF+ and BDF+. Other formats have no place for it.
func (w *Writer) Annotate(row, rows int64, text string) error {
	if w.failed != nil {
		return w.failed
	}
	if row < 0 || row >= w.steps || rows < 0 {
		return w.fail(fmt.Errorf("an annotation covers %d rows from row %d, and %d are written", rows, row, w.steps))
	}
	if annotator, ok := w.encoder.(format.Annotator); ok {
		if err := annotator.Annotate(row, rows, text); err != nil {
			return w.fail(err)
		}
	}
	return nil
}

// Commit finishes the file with the rows written so far, gives it its name and says what the format
// could not hold.
func (w *Writer) Commit() (Report, error) {
	if w.failed != nil {
		return Report{}, w.failed
	}
	if w.future != nil {
		return Report{}, w.fail(errors.New("the rows ahead have not been written"))
	}
	defer w.Abort()
	if !w.out.Ahead {
		if err := w.writeTail(); err != nil {
			return Report{}, err
		}
	}
	err := w.encoder.Finish(w.rows)
	if err == nil && w.gzip != nil {
		err = w.gzip.Close()
	}
	if err == nil && w.file != nil {
		err = w.file.Commit()
	}
	for path, text := range w.out.Companions {
		if err == nil {
			err = atomicfile.WriteFile(path, []byte(text))
		}
	}
	if err != nil {
		return Report{}, w.fail(err)
	}
	if !w.out.KeepsTimes && !w.out.Ahead {
		w.out.Warnings = append(w.out.Warnings, w.source.checks.lostPauses()...)
	}
	return newReport(w.rows, &w.out), nil
}

// Spare is for an output that is only a part. Commit then leaves a file that is already there, and goes beside it.
// It returns the name that the output will have.
func (w *Writer) Spare() string {
	if w.file != nil {
		w.path = w.file.Spare()
	}
	return w.path
}

// Abort discards the output. After Commit it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	w.out.Scratch.Close()
	if w.out.Close != nil {
		w.out.Close()
	}
	if w.file != nil {
		w.file.Abort()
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
