package recording

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// isGzip matches the signature, the one method of compression, and the fields that have few values.
func isGzip(head []byte) bool {
	return len(head) >= 10 && bytes.HasPrefix(head, []byte("\x1f\x8b\x08")) && head[3] < 32 && head[8]&^6 == 0 && (head[9] < 20 || head[9] == 255)
}

// decompress makes the input what it holds, which has no known size.
func (in *input) decompress() (err error) {
	if reopen := in.Reopen; reopen != nil {
		in.Reopen = func() (io.Reader, error) {
			compressed, err := reopen()
			if err != nil {
				return nil, err
			}
			return newGunzip(compressed)
		}
	}
	in.File, in.Size = nil, Unknown
	in.Reader, err = newGunzip(in.Reader)
	return err
}

// gunzip is a gzip.Reader whose errors say what they mean for the recording.
type gunzip struct{ reader *gzip.Reader }

func newGunzip(compressed io.Reader) (io.Reader, error) {
	reader, err := gzip.NewReader(compressed)
	if errors.Is(err, gzip.ErrHeader) {
		return nil, errors.New("it is not gzipped; take .gz off its name or format")
	}
	return gunzip{reader}, err
}

func (g gunzip) Read(p []byte) (int, error) {
	n, err := g.reader.Read(p)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("its gzip stream is %w", format.ErrCutOff)
	case err != nil && !errors.Is(err, io.EOF):
		err = fmt.Errorf("its gzip stream cannot be read to the end: %w", err)
	}
	return n, err
}
