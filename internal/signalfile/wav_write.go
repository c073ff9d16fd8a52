package signalfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// wavGUIDTail follows the format tag in an extensible file's subformat.
const wavGUIDTail = "\x00\x00\x10\x00\x80\x00\x00\xAA\x00\x38\x9B\x71"

type wavEncoder struct {
	rowEncoder
	format wavFormat
	// mayBeLarge reserves room for the ds64 chunk, in case the file passes 4 GiB and becomes RF64.
	mayBeLarge bool
}

func newWAVEncoder(out *output) (encoder, error) {
	source := out.source
	rate := source.selected.Rate
	if rate == 0 {
		return nil, errors.New("WAV needs a sample rate and the input has none; give --sample-rate")
	}
	f := wavFormat{stored: float32LE, channels: len(out.channels)}
	switch {
	case source.wav != nil:
		f.stored = source.wav.stored
		f.stored.bigEndian = false
		if source.pick.whole && f.channels == source.wav.channels {
			f.speakers = source.wav.speakers
		}
	case source.exact:
		f.stored = source.stored.losslessFloat()
	}

	frameBytes := f.channels * f.stored.size
	if frameBytes > math.MaxUint16 {
		return nil, fmt.Errorf("WAV holds at most %d channels of %s and there are %d; write .npy", math.MaxUint16/f.stored.size, f.stored, f.channels)
	}
	if rate < 0.5 || math.Round(rate)*float64(frameBytes) > math.MaxUint32 {
		return nil, fmt.Errorf("WAV cannot state a rate of %g Hz; give another with --sample-rate, or write .npy", rate)
	}
	if f.rate = uint32(math.Round(rate)); float64(f.rate) != rate {
		out.notes = append(out.notes, fmt.Sprintf("WAV rates are whole numbers, so %g Hz was written as %d Hz", rate, f.rate))
	}

	rows := source.selected.Rows
	e := &wavEncoder{rowEncoder: rowEncoder{rowLayout: f.layout(), out: out}, format: f}
	e.mayBeLarge = rows == Unknown || rows > math.MaxInt32/int64(frameBytes)
	_, err := out.Write(e.header(0))
	return e, err
}

func (e *wavEncoder) dataBytes(rows int64) uint64 {
	return uint64(rows) * uint64(e.format.channels*e.stored.size)
}

func (e *wavEncoder) finish(rows int64) error {
	// Chunks are padded to an even length.
	if _, err := e.out.Write(make([]byte, e.dataBytes(rows)%2)); err != nil {
		return err
	}
	_, err := e.out.file.WriteAt(e.header(rows), 0)
	return err
}

// header returns everything before the samples. Its length does not depend on rows.
func (e *wavEncoder) header(rows int64) []byte {
	le := binary.LittleEndian
	size32 := func(n uint64) uint32 { return uint32(min(n, wavSizeElsewhere)) }
	chunk := func(id string, body []byte) []byte {
		return append(le.AppendUint32([]byte(id), uint32(len(body))), body...)
	}
	chunks := chunk("fmt ", e.format.marshal())
	if e.stored.kind == floating {
		chunks = append(chunks, chunk("fact", le.AppendUint32(nil, size32(uint64(rows))))...)
	}

	id, dataBytes := "RIFF", e.dataBytes(rows)
	riffBytes := uint64(len("WAVE")+len(chunks)+8) + dataBytes + dataBytes%2
	if e.mayBeLarge {
		ds64 := chunk("JUNK", make([]byte, 28))
		if riffBytes += uint64(len(ds64)); riffBytes >= wavSizeElsewhere {
			id = "RF64"
			copy(ds64, "ds64")
			le.PutUint64(ds64[8:], riffBytes)
			le.PutUint64(ds64[16:], dataBytes)
			le.PutUint64(ds64[24:], uint64(rows))
			dataBytes = wavSizeElsewhere
		}
		chunks = append(ds64, chunks...)
	}
	header := append(le.AppendUint32([]byte(id), size32(riffBytes)), "WAVE"...)
	header = append(append(header, chunks...), "data"...)
	return le.AppendUint32(header, size32(dataBytes))
}

// marshal returns the body of the fmt chunk. It is extensible only where there are speaker positions
// to keep, because more programs read the plain form.
func (f wavFormat) marshal() []byte {
	le := binary.LittleEndian
	tag, bits, frameBytes := uint16(wavPCM), uint16(8*f.stored.size), f.channels*f.stored.size
	if f.stored.kind == floating {
		tag = wavFloat
	}
	p := le.AppendUint16(le.AppendUint16(nil, tag), uint16(f.channels))
	p = le.AppendUint32(le.AppendUint32(p, f.rate), f.rate*uint32(frameBytes))
	p = le.AppendUint16(le.AppendUint16(p, uint16(frameBytes)), bits)
	switch {
	case f.speakers != 0:
		le.PutUint16(p, wavExtensible)
		p = le.AppendUint16(le.AppendUint16(p, wavFormatBytes-18), bits)
		p = le.AppendUint32(le.AppendUint32(p, f.speakers), uint32(tag))
		return append(p, wavGUIDTail...)
	case tag == wavFloat:
		return le.AppendUint16(p, 0) // an empty extension, which all but PCM must have
	}
	return p
}
