package rows

import (
	"errors"
	"io"
	"slices"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// StreamDecoder reads rows of no known number. On a pipe it waits for one row, not for a block, so
// latency is the sender's to choose.
type StreamDecoder struct {
	Layout
	In       io.Reader
	Channels int
	// Eager returns the rows that have arrived. Without it, blocks are full.
	Eager bool

	pending []byte // arrived but not yet returned
	scratch rowScratch
}

// Decode implements format.Decoder.
func (d *StreamDecoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	rowBytes, have := d.Channels*d.Stored.Size, len(d.pending)
	buffer := slices.Grow(d.pending, b.Rows*rowBytes-have)[:b.Rows*rowBytes]
	wanted := len(buffer)
	if d.Eager {
		wanted = rowBytes
	}
	var err error
	for have < wanted && err == nil {
		var n int
		n, err = d.In.Read(buffer[have:])
		have += n
	}
	rows := have / rowBytes
	for row := range rows {
		d.decodeRow(b, row, buffer[row*rowBytes:], chosen, &d.scratch)
	}
	d.pending = buffer[:copy(buffer, buffer[rows*rowBytes:have])]
	if errors.Is(err, io.EOF) && len(d.pending) > 0 {
		return rows, message.Errorf("it ends %d bytes into a row of %d; it is %w, or --width is wrong", len(d.pending), rowBytes, format.ErrCutOff)
	}
	if errors.Is(err, io.EOF) {
		return rows, nil
	}
	return rows, err
}
