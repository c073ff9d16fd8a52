package npy

import (
	"encoding/binary"
	"fmt"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/rows"
)

type encoder struct{ *rows.Encoder }

func create(out *format.Output) (format.Encoder, error) {
	stored := out.ResultType()
	_, err := out.Write(make([]byte, headerBytes))
	return &encoder{rows.NewEncoder(out, rows.Unscaled(stored))}, err
}

func (e *encoder) Finish(rows int64) error {
	shape := fmt.Sprintf("%d, %d", rows, len(e.Out.Channels))
	if e.Out.Source.Vector && len(e.Out.Channels) == 1 {
		shape = fmt.Sprintf("%d,", rows)
	}
	dictionary := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", e.Stored.NumPy(), shape)

	const length = headerBytes - len(magic) - 4
	lead := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(length))
	_, err := e.Out.File.WriteAt(fmt.Appendf(lead, "%-*s\n", length-1, dictionary), 0)
	return err
}
