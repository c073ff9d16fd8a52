package recording

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/format/array"
)

// TakesLiveRows reports whether an output can take the rows of a live table as they come, so that [Options.Live] may be
// set: it is text, and not compressed on standard output. The override is as WriteOptions.Format.
func TakesLiveRows(path string, override Format) bool {
	f, gzipped, err := findFormat(path, override)
	return err == nil && f.Streams && f.HoldsText && (!gzipped || path != standardStream)
}

// chooseOutput returns the format of an output that may be written.
func chooseOutput(path string, source *Reader, options WriteOptions) (f format.Format, gzipped bool, err error) {
	if source.in.arrays.IsOutput(path) {
		return array.Format(source.in.arrays, path), false, nil
	}
	f, gzipped, err = findFormat(path, outputFormat(path, source, options.Format))
	if err == nil {
		err = checkFormat(f, path, source, options)
	}
	if err != nil {
		return f, false, writeFailure(path, err)
	}
	return f, gzipped, atomicfile.CheckDistinct(Files(source.in.Path, source.in.Format), []string{path})
}

// outputFormat keeps raw samples raw under the input's own extension, which may be .dat.
func outputFormat(path string, source *Reader, override Format) Format {
	in, _ := extensionOf(source.in.Path)
	out, _ := extensionOf(path)
	if override == "" && source.in.Format == "raw" && in == out && path != standardStream {
		return "raw"
	}
	return override
}

func checkFormat(f format.Format, path string, source *Reader, options WriteOptions) error {
	switch {
	case f.Create == nil:
		return fmt.Errorf("%s is only read; write another format, such as .csv or .npy", f.Name())
	case path == standardStream && !f.Streams:
		return fmt.Errorf("%s needs a file; name one, or write raw samples or text", f.Name())
	case source.selected.Live && options.Ahead > 0:
		return errors.New("a live table has no end to write rows after")
	case source.selected.Live && (!f.Streams || !f.HoldsText):
		return errors.New("a live table can only be written as text")
	}
	for _, label := range slices.Concat(options.Classes...) {
		if _, isNumber := cell.ParsePlain(label); !isNumber && !f.HoldsText {
			return fmt.Errorf("the label %s is text and this format holds only numbers; write .csv", phrase.Quote(label))
		}
	}
	return nil
}
