package recording

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/format/array"
)

// input is an open file or pipe, with its format.
type input struct {
	format.Input
	format format.Format
	file   *os.File       // nil for standard input or an array
	arrays *memory.Arrays // nil unless the input is one of them
}

func openInput(path string, options Options) (*input, error) {
	if options.Arrays.IsInput(path) {
		return openArray(path, options.Arrays), nil
	}
	in := &input{Input: format.Input{Reader: options.Stdin, Path: path, Size: Unknown}}
	if in.Reader == nil {
		in.Reader = os.Stdin
	}
	if folder, ok := folderFormat(path); ok {
		in.format, in.Format, in.Reopen = folder, folder.Name(), startAgain
		return in, in.checkTranspose(options)
	}
	if path != standardStream {
		if err := in.openFile(); err != nil {
			return nil, err
		}
	}
	if err := in.identify(options); err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

func openArray(path string, arrays *memory.Arrays) *input {
	in := &input{format: array.Format(arrays, path), arrays: arrays}
	in.Input = format.Input{Path: path, Format: in.format.Name(), Reopen: startAgain}
	return in
}

// startAgain is the Reopen of an input that needs no reader, and can start again as often as a file can.
func startAgain() (io.Reader, error) { return nil, nil } //nolint:nilnil // There is no reader.

func (in *input) checkTranspose(options Options) error {
	if options.Transpose && in.Format != "npy" {
		return message.Errorf("--transpose is only for .npy; save this file with a row for each sample")
	}
	return nil
}

func (in *input) openFile() error {
	stat, err := os.Stat(in.Path)
	switch {
	case err != nil:
		return err
	case stat.IsDir():
		return errors.New("it is a directory; name a file inside it")
	case stat.Mode().IsRegular() && stat.Size() == 0:
		return errors.New("the file is empty")
	}
	if in.file, err = os.Open(in.Path); err != nil {
		return err
	}
	in.Reader = in.file
	if stat.Mode().IsRegular() {
		in.File, in.Size = in.file, stat.Size()
		in.Reopen = func() (io.Reader, error) { return io.NewSectionReader(in.file, 0, stat.Size()), nil }
	}
	return nil
}

func (in *input) piped() bool { return in.Reopen == nil }

// identify finds the format, and readies the input for it.
func (in *input) identify(options Options) (err error) {
	named := options.Format
	if extension, _ := extensionOf(in.Path); named == "" && options.SampleType != "" && !slices.Contains(complexExtensions, extension) {
		named = "raw"
	}
	var gzipped bool
	if in.format, gzipped, err = findFormat(in.Path, named); err != nil {
		return err
	}
	in.Format = in.format.Name()
	if err := in.checkTranspose(options); err != nil {
		return err
	}
	switch {
	case in.piped() && !in.format.Streams:
		return fmt.Errorf("%s cannot be read from a pipe; save it to a file, or send raw samples or text", in.Format)
	case !in.format.Streams:
		return nil
	case gzipped:
		if err := in.decompress(); err != nil {
			return err
		}
	}
	return in.checkSignature()
}

// checkSignature keeps a format that has no signature from misreading one that has.
func (in *input) checkSignature() error {
	buffered := bufio.NewReader(in.Reader)
	in.Reader = buffered
	if _, err := buffered.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	// On a pipe this is what has arrived, because the sender may be waiting for an answer to its first row.
	head, err := buffered.Peek(buffered.Buffered())
	if isGzip(head) {
		return message.Errorf("it is gzipped; end its name in .gz, or give --format %s.gz", in.Format)
	}
	for _, f := range formats {
		if f.Recognise != nil && f.Recognise(head) {
			return fmt.Errorf("it is %s, not %s; save it as a file whose name ends in .%[1]s, and read that", f.Name(), in.Format)
		}
	}
	return err
}

func (in *input) close() {
	if in.file != nil {
		in.file.Close()
	}
}
