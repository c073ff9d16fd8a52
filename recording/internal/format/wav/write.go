package wav

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/rows"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

type encoder struct {
	*rows.Encoder
	fmt fmtChunk
	// peak is the largest sample so far, unless the source was WAV too.
	peak    float32
	fromWAV bool
	// mayBeLarge reserves room for the ds64 chunk, in case the file passes 4 GiB and becomes RF64.
	mayBeLarge bool
}

func create(out *format.Output) (format.Encoder, error) {
	rate := out.Selected.Rate
	if rate == 0 {
		return nil, message.Errorf("WAV needs a sample rate and the input has none; give --sample-rate")
	}
	f := fmtChunk{stored: sample.Float32, channels: len(out.Channels)}
	source, fromWAV := out.Source.Decoder.(*decoder)
	switch {
	case fromWAV:
		f.stored = source.fmt.stored
		f.stored.BigEndian = false
		if slices.EqualFunc(out.Channels, out.Source.Info.Channels, func(a, b format.Channel) bool { return a.Index == b.Index }) {
			f.speakers = source.fmt.speakers
		}
	case out.Exact:
		f.stored = out.Source.Stored.LosslessFloat()
	}

	frameBytes := f.channels * f.stored.Size
	if frameBytes > math.MaxUint16 {
		return nil, fmt.Errorf("WAV holds at most %d channels of %s and there are %d; write .npy", math.MaxUint16/f.stored.Size, f.stored, f.channels)
	}
	if rate < 0.5 || math.Round(rate)*float64(frameBytes) > math.MaxUint32 {
		return nil, message.Errorf("WAV cannot state a rate of %g Hz; give another with --sample-rate, or write .npy", rate)
	}
	if f.rate = uint32(math.Round(rate)); float64(f.rate) != rate {
		out.Warn(fmt.Sprintf("WAV rates are whole numbers, so %g Hz was written as %d Hz", rate, f.rate))
	}

	e := &encoder{Encoder: rows.NewEncoder(out, f.layout()), fmt: f, fromWAV: fromWAV}
	e.mayBeLarge = out.Selected.Rows == format.Unknown || out.Selected.Rows > math.MaxInt32/int64(frameBytes)
	_, err := out.Write(e.header(0))
	return e, err
}

func (e *encoder) dataBytes(rows int64) uint64 {
	return uint64(rows) * uint64(e.fmt.channels*e.Stored.Size)
}

func (e *encoder) Encode(f *format.Frame) error {
	if !e.fromWAV {
		for _, v := range f.Values {
			if v > e.peak || -v > e.peak {
				e.peak = max(v, -v)
			}
		}
	}
	return e.Encoder.Encode(f)
}

func (e *encoder) Finish(rows int64) error {
	if e.peak > 1 {
		e.Out.Warn(fmt.Sprintf("the samples reach %.4g and WAV's full scale is ±1; they are kept as they are, and a player will clip them", e.peak))
	}
	// Chunks are padded to an even length.
	if _, err := e.Out.Write(make([]byte, e.dataBytes(rows)%2)); err != nil {
		return err
	}
	_, err := e.Out.File.WriteAt(e.header(rows), 0)
	return err
}

// header returns everything before the samples. Its length does not depend on rows.
func (e *encoder) header(rows int64) []byte {
	le := binary.LittleEndian
	size32 := func(n uint64) uint32 { return uint32(min(n, sizeElsewhere)) }
	chunk := func(id string, body []byte) []byte {
		return append(le.AppendUint32([]byte(id), uint32(len(body))), body...)
	}
	chunks := chunk("fmt ", e.fmt.marshal())
	if e.Stored.Kind == sample.Float {
		chunks = append(chunks, chunk("fact", le.AppendUint32(nil, size32(uint64(rows))))...)
	}

	id, dataBytes := "RIFF", e.dataBytes(rows)
	riffBytes := uint64(len("WAVE")+len(chunks)+8) + dataBytes + dataBytes%2
	if e.mayBeLarge {
		ds64 := chunk("JUNK", make([]byte, 28))
		if riffBytes += uint64(len(ds64)); riffBytes >= sizeElsewhere {
			id = "RF64"
			copy(ds64, "ds64")
			le.PutUint64(ds64[8:], riffBytes)
			le.PutUint64(ds64[16:], dataBytes)
			le.PutUint64(ds64[24:], uint64(rows))
			dataBytes = sizeElsewhere
		}
		chunks = append(ds64, chunks...)
	}
	header := append(le.AppendUint32([]byte(id), size32(riffBytes)), "WAVE"...)
	header = append(append(header, chunks...), "data"...)
	return le.AppendUint32(header, size32(dataBytes))
}
