package signalfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

const (
	wavPCM        = 1
	wavFloat      = 3
	wavExtensible = 0xFFFE
	// wavSizeElsewhere stands for a size that is in RF64's ds64 chunk, or that a stream never knew.
	wavSizeElsewhere = math.MaxUint32
	// wavFormatBytes is the length of an extensible fmt chunk, the longest that is read.
	wavFormatBytes = 40
)

// wavFormat is a fmt chunk.
type wavFormat struct {
	stored   sampleType
	channels int
	rate     uint32
	speakers uint32 // the channel mask of an extensible file
}

// layout scales integers to ±1. Samples narrower than their container fill its top bits, so the
// container's size sets the scale.
func (f wavFormat) layout() rowLayout {
	l := unscaled(f.stored)
	if f.stored.kind != floating {
		l.fullScale = math.Ldexp(1, 8*f.stored.size-1)
	}
	if f.stored.kind == unsigned {
		l.zero = l.fullScale
	}
	return l
}

func openWAV(in input) (source, error) {
	format, start, size, err := findWAVChunks(in)
	if err != nil {
		return source{}, err
	}
	s := source{info: Info{Format: WAV, Encoding: format.stored.String()}, stored: format.stored.losslessFloat(), unnamed: true, wav: &format}
	rowBytes, have := int64(format.channels*format.stored.size), in.size-start
	if size == Unknown {
		size = have - have%rowBytes
		s.info.Notes = append(s.info.Notes, "its header gives no length, as when written to a pipe; read to the end of the file")
	}
	if have < size {
		return source{}, cutOff(have, size)
	}
	if size%rowBytes != 0 {
		return source{}, fmt.Errorf("its %d bytes of samples are not whole frames of %d bytes; the file is cut off or damaged", size, rowBytes)
	}
	s.info.setChannels(unnamedChannels(format.channels, size/rowBytes, float64(format.rate)))
	s.decoder = &rowDecoder{rowLayout: format.layout(), in: io.NewSectionReader(in.file, start, size), channels: format.channels}
	return s, nil
}

// findWAVChunks returns the format, and where the samples are. size is Unknown if the header never got one.
func findWAVChunks(in input) (format wavFormat, start, size int64, err error) {
	var buffer [wavFormatBytes]byte
	if _, err := in.file.ReadAt(buffer[:12], 0); err != nil {
		return format, 0, 0, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	switch string(buffer[:4]) + string(buffer[8:12]) {
	case "RIFFWAVE", "RF64WAVE", "BW64WAVE":
	case "RIFXWAVE":
		order = binary.BigEndian
	default:
		return format, 0, 0, errors.New("it is not a WAV file: it starts with none of RIFF, RIFX and RF64")
	}

	size64 := int64(Unknown)
	for offset := int64(12); start == 0 || format.channels == 0; {
		if _, err := in.file.ReadAt(buffer[:8], offset); err != nil {
			return format, 0, 0, errors.New("the file is cut off or damaged: it ends before its fmt and data chunks are found")
		}
		id, length := string(buffer[:4]), int64(order.Uint32(buffer[4:]))
		offset += 8
		body := buffer[:min(length, wavFormatBytes)]
		switch id {
		case "fmt ":
			if _, err = in.file.ReadAt(body, offset); err == nil {
				format, err = parseWAVFormat(body, order)
			}
		case "ds64":
			_, err = in.file.ReadAt(buffer[:16], offset)
			size64 = int64(min(order.Uint64(buffer[8:]), math.MaxInt64/2))
		case "data":
			start, size = offset, length
			if length == wavSizeElsewhere {
				size, length = size64, max(size64, 0)
			}
		}
		if err != nil {
			return format, 0, 0, err
		}
		offset += length + length%2
	}
	return format, start, size, nil
}

func parseWAVFormat(p []byte, order binary.ByteOrder) (wavFormat, error) {
	if len(p) < 16 {
		return wavFormat{}, fmt.Errorf("its fmt chunk has %d bytes and needs 16; the file is damaged", len(p))
	}
	f := wavFormat{channels: int(order.Uint16(p[2:])), rate: order.Uint32(p[4:])}
	tag, frameBytes, bits := uint32(order.Uint16(p)), int(order.Uint16(p[12:])), int(order.Uint16(p[14:]))
	if tag == wavExtensible && len(p) == wavFormatBytes {
		// The subformat is a GUID whose first field is the plain format tag.
		f.speakers, tag = order.Uint32(p[20:]), order.Uint32(p[24:])
	}
	if tag != wavPCM && tag != wavFloat {
		return f, fmt.Errorf("its samples are compressed (format tag %#x); export it as PCM or float", tag)
	}
	if f.channels == 0 || f.rate == 0 || frameBytes%f.channels != 0 || bits == 0 || bits > 8*frameBytes/f.channels {
		return f, fmt.Errorf("its header gives %d channels of %d bits in frames of %d bytes at %d Hz; the file is damaged", f.channels, bits, frameBytes, f.rate)
	}

	size := frameBytes / f.channels
	f.stored = sampleType{kind: signed, size: size, bigEndian: order == binary.BigEndian && size > 1}
	switch {
	case tag == wavFloat && (size == 4 || size == 8):
		f.stored.kind = floating
	case tag == wavFloat || size > 4:
		return f, fmt.Errorf("it has %d-bit samples; PCM is read at 8 to 32 bits, and float at 32 or 64", 8*size)
	case size == 1:
		f.stored.kind = unsigned
	}
	return f, nil
}
