package edf

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// track is where a signal lies in each data record.
type track struct {
	first   int // samples of other signals before it
	samples int
	scale   scale
	signal  int // in the header
}

// file is the fixed description of an EDF or BDF file, shared by its decoder and by writers.
type file struct {
	in            io.ReaderAt
	header        header
	stored        sample.Type
	duration      float64 // seconds a record
	recordSamples int
	channels      []track // the ordinary signals
	annotations   []track
}

// readRecord returns a data record, in buffer if it fits.
func (f *file) readRecord(buffer []byte, index int64) ([]byte, error) {
	buffer = room.Resized(buffer, f.recordSamples*f.stored.Size)
	_, err := f.in.ReadAt(buffer, f.header.size()+index*int64(len(buffer)))
	return buffer, err
}

func (f *file) bytesOf(record []byte, t track) []byte {
	return record[t.first*f.stored.Size:][:t.samples*f.stored.Size]
}

func open(in format.Input, _ format.Options) (*format.Source, error) {
	h, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	f := &file{in: in.File, header: h, stored: h.stored()}
	s := &format.Source{Info: format.Info{Format: "edf", Encoding: f.stored.String()}, Stored: sample.Float64, Decoder: &decoder{file: f}}
	if h.isBDF() {
		s.Info.Format = "bdf"
	}
	if f.duration, err = parseNumber("duration of a record", h.duration); err != nil {
		return nil, err
	}
	channels, err := f.layOut(s)
	if err != nil {
		return nil, err
	}
	if len(channels) == 0 {
		return nil, errors.New("it holds only annotations; name the file that has the signals")
	}
	if f.duration < 1e-9 {
		return nil, fmt.Errorf("its header gives records a duration of %g s, so its signals have no rate", f.duration)
	}
	records, err := s.WholeRows(h.claimedRecords(), min(in.Size-h.size(), maxRecords*f.recordBytes()), f.recordBytes(), "data record")
	if err != nil {
		return nil, err
	}
	for i, t := range f.channels {
		channels[i].Length, channels[i].Rate = records*int64(t.samples), f.rate(t)
	}
	if err := f.unscaleCodes(channels, records, s); err != nil {
		return nil, err
	}
	format.SetChannels(&s.Info, channels)

	if plus := trimmed(h.reserved); len(f.annotations) > 0 && len(plus) >= 5 && plus[3] == '+' {
		s.Info.Encoding += ", " + plus[:5] + " with annotations"
		if plus[4] == 'D' {
			s.TimeWidth, s.Clock = 1, []int{0}
			s.Note("the recording may have breaks between records; they are read end to end, each with its own times")
			return s, f.findBreaks(channels, records)
		}
	}
	return s, nil
}

func (f *file) recordBytes() int64 { return int64(f.recordSamples * f.stored.Size) }

func (f *file) rate(t track) float64 { return format.Tidy(float64(t.samples) / f.duration) }

// layOut finds each signal's track, and returns the ordinary signals that have samples.
func (f *file) layOut(s *format.Source) ([]format.Channel, error) {
	var channels []format.Channel
	var unscaled, empty []string
	for i := range f.header.signals {
		described := &f.header.signals[i]
		name := cmp.Or(decodeText(described.label), format.DefaultName(len(channels)))
		samples, err := parseCount("samples a record of "+name, described.samples, 0)
		if err != nil {
			return nil, err
		}
		t := track{first: f.recordSamples, samples: int(samples), signal: i}
		f.recordSamples += t.samples
		switch {
		case f.recordBytes() > maxRecordBytes:
			return nil, fmt.Errorf("its header claims data records over the limit of %d MiB; the file is damaged, or needs shorter records", maxRecordBytes>>20)
		case samples == 0:
			empty = append(empty, name)
			continue
		case described.isAnnotation():
			f.annotations = append(f.annotations, t)
			continue
		}

		var scaled bool
		if t.scale, scaled, err = described.scale(f.stored); err != nil {
			return nil, err
		}
		if !scaled {
			unscaled = append(unscaled, name)
		}
		channels = append(channels, format.Channel{Index: len(channels), Name: name, Unit: decodeText(described.unit), Trigger: described.isTrigger()})
		f.channels = append(f.channels, t)
	}
	if unscaled != nil {
		s.Note("read as digital values, because the header gives them an empty range: " + phrase.List(unscaled))
	}
	if empty != nil {
		s.Note("left out, because they have no samples: " + phrase.List(empty))
	}
	return channels, nil
}

type decoder struct {
	*file
	record []byte
}

func (d *decoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	perRecord := d.channels[chosen.Indices[0]].samples
	for row := 0; row < b.Rows; {
		index, at := (b.Start+int64(row))/int64(perRecord), int((b.Start+int64(row))%int64(perRecord))
		if at == 0 {
			var err error
			if d.record, err = d.readRecord(d.record, index); err != nil {
				return 0, err
			}
		}
		rows := min(b.Rows-row, perRecord-at)
		for column, channel := range chosen.Indices {
			track := d.channels[channel]
			p := d.bytesOf(d.record, track)[at*d.stored.Size:]
			for r := range rows {
				digital := d.stored.Value(d.stored.Load(p[r*d.stored.Size:]))
				b.Set((row+r)*b.Channels+column, track.scale.physical(digital))
			}
		}
		if b.TimeWidth > 0 {
			onset, ok := parseOnset(d.bytesOf(d.record, d.annotations[0]))
			if !ok {
				return 0, fmt.Errorf("record %d of this discontinuous recording does not give its start time; the file is damaged", index)
			}
			for r := range rows {
				b.Times[row+r] = sample.Float64.Format(onset + float64(at+r)/b.Rate)
			}
		}
		row += rows
	}
	return b.Rows, nil
}
