package signalfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

func openRaw(in input, width int) (source, error) {
	if width == 0 {
		return source{}, errors.New("raw float32 does not say how many channels it has; give --width, or --format if it is not raw")
	}
	s := source{info: Info{Format: Raw, Encoding: "float32"}, stored: float32LE, unnamed: true}
	rowBytes := 4 * int64(width)
	switch {
	case in.size == Unknown:
		s.decoder = &liveDecoder{in: in, rowBytes: int(rowBytes)}
		s.info.setChannels(unnamedChannels(width, Unknown, 0))
	case in.size%rowBytes != 0:
		return source{}, fmt.Errorf("%d bytes is not a whole number of rows of %d float32 channels; the file is cut off, or --width is wrong", in.size, width)
	default:
		s.decoder = &rowDecoder{rowLayout: unscaled(float32LE), in: io.NewSectionReader(in.file, 0, in.size), channels: width}
		s.info.setChannels(unnamedChannels(width, in.size/rowBytes, 0))
	}
	return s, nil
}

// liveDecoder reads a pipe. It waits for one row, not for a block, so latency is the sender's to choose.
type liveDecoder struct {
	in       io.Reader
	rowBytes int
	pending  []byte // arrived but not yet returned; less than a row between calls
	scratch  rowScratch
}

func (d *liveDecoder) decode(b *Block, pick *selection) (int, error) {
	have := len(d.pending)
	buffer := slices.Grow(d.pending, b.Rows*d.rowBytes-have)[:b.Rows*d.rowBytes]
	n, err := io.ReadAtLeast(d.in, buffer[have:], d.rowBytes-have)
	have += n
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		if have == 0 {
			return 0, nil
		}
		return 0, fmt.Errorf("the stream ends %d bytes into a row of %d; it is cut off, or --width is wrong", have, d.rowBytes)
	}
	if err != nil {
		return 0, err
	}
	rows := have / d.rowBytes
	for row := range rows {
		unscaled(float32LE).decodeRow(b, row, buffer[row*d.rowBytes:], pick, &d.scratch)
	}
	d.pending = buffer[:copy(buffer, buffer[rows*d.rowBytes:have])]
	return rows, nil
}
