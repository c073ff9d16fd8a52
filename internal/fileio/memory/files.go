package memory

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"os"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
)

// Open opens the bytes that were lent for a path, or else its file.
func (a *Arrays) Open(path string) (io.ReadCloser, error) {
	if !a.IsLent(path) {
		return os.Open(path)
	}
	return io.NopCloser(lentFile{a, bytes.NewReader(a.Lent[path])}), nil
}

type lentFile struct {
	arrays *Arrays
	reader *bytes.Reader
}

func (f lentFile) Read(p []byte) (n int, err error) {
	err = f.arrays.Use(func() error {
		n, err = f.reader.Read(p)
		return err
	})
	return n, err
}

// A File is being written, and appears whole at Commit or not at all. Its methods are those of atomicfile.File.
type File interface {
	io.Writer
	Commit() error
	Abort()
	Spare() string
}

// Create starts the output of bytes that a path stands for, or else its file.
func (a *Arrays) Create(path string) (File, error) {
	if a.IsOutput(path) {
		return &outputFile{arrays: a, path: path}, nil
	}
	return atomicfile.Create(path)
}

// WriteWhole has a function write what Create starts, and commits it.
func (a *Arrays) WriteWhole(path string, write func(io.Writer) error) error {
	file, err := a.Create(path)
	if err != nil {
		return err
	}
	defer file.Abort()
	buffered := bufio.NewWriter(file)
	if err := cmp.Or(write(buffered), buffered.Flush()); err != nil {
		return err
	}
	return file.Commit()
}

type outputFile struct {
	bytes.Buffer
	arrays *Arrays
	path   string
}

func (f *outputFile) Commit() error {
	return f.arrays.Use(func() error {
		out := f.arrays.Outputs[f.path]
		if err := f.arrays.Fit(out, f.Len()); err != nil {
			return err
		}
		out.Type, out.Rows = "|u1", int64(copy(out.Data, f.Bytes()))
		return nil
	})
}

func (f *outputFile) Abort() { f.Reset() }

func (f *outputFile) Spare() string { return f.path }
