package wav

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/rows"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

const (
	tagPCM        = 1
	tagFloat      = 3
	tagExtensible = 0xFFFE
	// sizeElsewhere stands for a size that is in RF64's ds64 chunk, or that a stream never knew.
	sizeElsewhere = math.MaxUint32
	// fmtBytes is the length of an extensible fmt chunk, the longest that is read.
	fmtBytes = 40
)

// fmtChunk says how the samples are stored.
type fmtChunk struct {
	stored   sample.Type
	channels int
	rate     uint32
	speakers uint32 // the channel mask of an extensible file
}

// layout scales integers to ±1. Samples narrower than their container fill its top bits, so the
// container's size sets the scale.
func (f fmtChunk) layout() rows.Layout {
	l := rows.Unscaled(f.stored)
	if f.stored.Kind != sample.Float {
		l.FullScale = math.Ldexp(1, 8*f.stored.Size-1)
	}
	if f.stored.Kind == sample.Unsigned {
		l.Zero = l.FullScale
	}
	return l
}

// guidTail follows the format tag in an extensible file's subformat.
const guidTail = "\x00\x00\x10\x00\x80\x00\x00\xAA\x00\x38\x9B\x71"

// marshal returns the body of the fmt chunk. It is extensible only where there are speaker positions
// to keep, because more programs read the plain form.
func (f fmtChunk) marshal() []byte {
	le := binary.LittleEndian
	tag, bits, frameBytes := uint16(tagPCM), uint16(8*f.stored.Size), f.channels*f.stored.Size
	if f.stored.Kind == sample.Float {
		tag = tagFloat
	}
	p := le.AppendUint16(le.AppendUint16(nil, tag), uint16(f.channels))
	p = le.AppendUint32(le.AppendUint32(p, f.rate), f.rate*uint32(frameBytes))
	p = le.AppendUint16(le.AppendUint16(p, uint16(frameBytes)), bits)
	switch {
	case f.speakers != 0:
		le.PutUint16(p, tagExtensible)
		p = le.AppendUint16(le.AppendUint16(p, fmtBytes-18), bits)
		p = le.AppendUint32(le.AppendUint32(p, f.speakers), uint32(tag))
		return append(p, guidTail...)
	case tag == tagFloat:
		return le.AppendUint16(p, 0) // an empty extension, which all but PCM must have
	}
	return p
}

func parseFmt(p []byte, order binary.ByteOrder, s *format.Source) (fmtChunk, error) {
	if len(p) < 16 {
		return fmtChunk{}, fmt.Errorf("its fmt chunk has %d bytes and needs 16; the file is damaged", len(p))
	}
	f := fmtChunk{channels: int(order.Uint16(p[2:])), rate: order.Uint32(p[4:])}
	tag, bits := uint32(order.Uint16(p)), int(order.Uint16(p[14:]))
	if tag == tagExtensible && len(p) == fmtBytes {
		// The subformat is a GUID whose first field is the plain format tag.
		f.speakers, tag = order.Uint32(p[20:]), order.Uint32(p[24:])
	}
	if tag != tagPCM && tag != tagFloat {
		return f, fmt.Errorf("its samples are compressed (format tag %#x); export it as PCM or float", tag)
	}
	if f.channels == 0 || f.rate == 0 || bits == 0 {
		return f, fmt.Errorf("its header gives %d channels of %d bits at %d Hz; the file is damaged", f.channels, bits, f.rate)
	}
	size, err := f.sampleBytes(bits, int(order.Uint16(p[12:])), int64(order.Uint32(p[8:])), s)
	if err != nil {
		return f, err
	}

	f.stored = sample.Type{Kind: sample.Signed, Size: size, BigEndian: order == binary.BigEndian && size > 1}
	switch {
	case tag == tagFloat && (size == 4 || size == 8):
		f.stored.Kind = sample.Float
	case tag == tagFloat || size > 4:
		return f, fmt.Errorf("it has %d-bit samples; PCM is read at 8 to 32 bits, and float at 32 or 64", 8*size)
	case size == 1:
		f.stored.Kind = sample.Unsigned
	}
	return f, nil
}

// sampleBytes returns the size of a sample. A header states it three times, and two of them must agree.
func (f fmtChunk) sampleBytes(bits, frameBytes int, bytesPerSecond int64, s *format.Source) (int, error) {
	size := (bits + 7) / 8
	switch {
	case frameBytes == size*f.channels:
		return size, nil
	case bytesPerSecond == int64(f.rate)*int64(size*f.channels):
		s.Warn(fmt.Sprintf("its header gives frames of %d bytes; its bits and its byte rate agree on %d, which is believed", frameBytes, size*f.channels))
		return size, nil
	case size == 3 && frameBytes == 4*f.channels:
		return 4, nil // 24 bits, padded to 32
	}
	return 0, fmt.Errorf("its header gives %d channels of %d bits, and frames of %d bytes, which contradict each other; the file is damaged", f.channels, bits, frameBytes)
}
