// Package wav reads and writes WAV files of PCM or float samples.
package wav

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/rows"
)

// Format is WAV, with its RIFX and RF64 forms.
var Format = format.Format{
	Extensions: []string{"wav"}, Open: open, Create: create,
	Recognise: func(head []byte) bool { return byteOrder(head) != nil },
}

const (
	riffHeaderBytes  = 12
	chunkHeaderBytes = 8
)

type decoder struct {
	rows.Decoder
	fmt fmtChunk
}

// byteOrder returns nil for the start of any other kind of file.
func byteOrder(head []byte) binary.ByteOrder {
	if len(head) < riffHeaderBytes {
		return nil
	}
	switch string(head[:4]) + string(head[8:12]) {
	case "RIFFWAVE", "RF64WAVE", "BW64WAVE":
		return binary.LittleEndian
	case "RIFXWAVE":
		return binary.BigEndian
	}
	return nil
}

func open(in format.Input, _ format.Options) (*format.Source, error) {
	head := make([]byte, riffHeaderBytes)
	if _, err := in.File.ReadAt(head, 0); err != nil {
		return nil, err
	}
	file := riff{in, byteOrder(head)}
	if file.order == nil {
		return nil, errors.New("it is not a WAV file: it starts with none of RIFF, RIFX and RF64")
	}
	s := &format.Source{Unnamed: true}
	f, start, claimed, err := file.findChunks(s)
	if err != nil {
		return nil, err
	}

	frameBytes := int64(f.channels * f.stored.Size)
	size := file.endOfSamples(start, claimed) - start
	if claimed != format.Unknown {
		claimed /= frameBytes
	}
	frames, err := s.WholeRows(claimed, size, frameBytes, "frame")
	if err != nil {
		return nil, err
	}
	s.Info.Encoding, s.Stored = f.stored.String(), f.stored.LosslessFloat()
	s.Decoder = &decoder{rows.Decoder{Layout: f.layout(), In: io.NewSectionReader(in.File, start, size), Channels: f.channels}, f}
	format.SetChannels(&s.Info, format.UnnamedChannels(f.channels, frames, float64(f.rate)))
	return s, nil
}
