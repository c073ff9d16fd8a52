package signalfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// edfTrack is where a signal lies in each data record.
type edfTrack struct {
	first   int // samples of other signals before it
	samples int
	scale   edfScale
}

// edfFile is the fixed description of an EDF or BDF file, shared by its decoder and by writers.
type edfFile struct {
	in            io.ReaderAt
	header        edfHeader
	stored        sampleType
	duration      float64 // seconds a record
	recordSamples int
	channels      []edfTrack // the ordinary signals
	annotations   []edfTrack
}

func openEDF(in input) (source, error) {
	header, err := readEDFHeader(in)
	if err != nil {
		return source{}, err
	}
	f := &edfFile{in: in.file, header: header, stored: header.stored()}
	s := source{info: Info{Format: header.format(), Encoding: f.stored.String()}, stored: float64LE, edf: f, decoder: &edfDecoder{edfFile: f}}
	if f.duration, err = edfNumber("duration of a record", header.duration); err != nil {
		return source{}, err
	}
	channels, err := f.layOut(&s.info)
	if err != nil {
		return source{}, err
	}
	if len(channels) == 0 {
		return source{}, errors.New("it holds only annotations; name the file that has the signals")
	}
	if f.duration < 1e-9 {
		return source{}, fmt.Errorf("its header gives records a duration of %g s, so its signals have no rate", f.duration)
	}
	records, err := f.countRecords(in.size, &s.info)
	if err != nil {
		return source{}, err
	}
	for i, track := range f.channels {
		channels[i].Length, channels[i].Rate = records*int64(track.samples), tidy(float64(track.samples)/f.duration)
	}
	s.info.setChannels(channels)

	if plus := edfText(header.reserved); len(f.annotations) > 0 && len(plus) >= 5 && plus[3] == '+' {
		s.info.Encoding += ", " + plus[:5] + " with annotations"
		if plus[4] == 'D' {
			s.timeWidth = 1
			s.info.Notes = append(s.info.Notes, "the recording may have breaks between records; they are read end to end, each with its own times")
		}
	}
	return s, nil
}

// tidy removes the rounding error of a division, so that 51/0.102 is 500.
func tidy(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 12, 64), 64) // reads what was just written
	return v
}

func (f *edfFile) layOut(info *Info) ([]Channel, error) {
	var channels []Channel
	var unscaled []string
	for i := range f.header.signals {
		signal := &f.header.signals[i]
		samples, err := edfCount("samples a record of "+edfText(signal.label), signal.samples, 1)
		if err != nil {
			return nil, err
		}
		track := edfTrack{first: f.recordSamples, samples: int(samples)}
		if f.recordSamples += track.samples; f.recordSamples > edfMaxRecordBytes/f.stored.size {
			return nil, fmt.Errorf("its header claims data records over the limit of %d MiB; the file is damaged, or needs shorter records", edfMaxRecordBytes>>20)
		}
		if signal.isAnnotation() {
			f.annotations = append(f.annotations, track)
			continue
		}

		c := Channel{Index: len(channels), Name: edfText(signal.label), Unit: edfText(signal.unit), Trigger: signal.isTrigger()}
		if c.Name == "" {
			c.Name = defaultName(c.Index)
		}
		var scaled bool
		if track.scale, scaled, err = signal.scale(f.stored); err != nil {
			return nil, err
		} else if !scaled {
			unscaled = append(unscaled, c.Name)
		}
		channels, f.channels = append(channels, c), append(f.channels, track)
	}
	if unscaled != nil {
		info.Notes = append(info.Notes, "read as digital values, because the header gives them an empty range: "+abridge(unscaled))
	}
	return channels, nil
}

func (f *edfFile) countRecords(fileSize int64, info *Info) (int64, error) {
	records, err := edfCount("number of records", f.header.records, -1)
	if err != nil {
		return 0, err
	}
	have, recordBytes := fileSize-f.header.size(), int64(f.recordSamples*f.stored.size)
	switch {
	case records == -1:
		records = min(have/recordBytes, edfMaxRecords)
		info.Notes = append(info.Notes, fmt.Sprintf("the recording was never closed; its %d whole records are read", records))
	case have < records*recordBytes:
		return 0, cutOff(have, records*recordBytes)
	case have > records*recordBytes:
		info.Notes = append(info.Notes, fmt.Sprintf("%d bytes after the header's %d records are ignored", have-records*recordBytes, records))
	}
	return records, nil
}

// readRecord returns a data record, in buffer if it fits.
func (f *edfFile) readRecord(buffer []byte, index int64) ([]byte, error) {
	buffer = resized(buffer, f.recordSamples*f.stored.size)
	_, err := f.in.ReadAt(buffer, f.header.size()+index*int64(len(buffer)))
	return buffer, err
}

func (f *edfFile) bytesOf(record []byte, track edfTrack) []byte {
	return record[track.first*f.stored.size:][:track.samples*f.stored.size]
}

type edfDecoder struct {
	*edfFile
	record []byte
}

func (d *edfDecoder) decode(b *Block, pick *selection) (int, error) {
	perRecord := d.channels[pick.indices[0]].samples
	for row := 0; row < b.Rows; {
		index, at := (b.Start+int64(row))/int64(perRecord), int((b.Start+int64(row))%int64(perRecord))
		if at == 0 {
			var err error
			if d.record, err = d.readRecord(d.record, index); err != nil {
				return 0, err
			}
		}
		rows := min(b.Rows-row, perRecord-at)
		for column, channel := range pick.indices {
			track := d.channels[channel]
			p := d.bytesOf(d.record, track)[at*d.stored.size:]
			for r := range rows {
				digital := d.stored.value(d.stored.load(p[r*d.stored.size:]))
				b.set((row+r)*b.Channels+column, track.scale.physical(digital))
			}
		}
		if b.timeWidth > 0 {
			onset, err := d.onset(index)
			if err != nil {
				return 0, err
			}
			for r := range rows {
				b.times[row+r] = float64LE.format(onset + float64(at+r)/b.rate)
			}
		}
		row += rows
	}
	return b.Rows, nil
}

// onset returns the current record's start in seconds, which EDF+ keeps as its first annotation: "+12.5\x14\x14".
func (d *edfDecoder) onset(index int64) (float64, error) {
	text, _, _ := bytes.Cut(d.bytesOf(d.record, d.annotations[0]), []byte{0x14})
	onset, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if err != nil {
		return 0, fmt.Errorf("record %d of this discontinuous recording does not give its start time; the file is damaged", index)
	}
	return onset, nil
}
