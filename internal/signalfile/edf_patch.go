package signalfile

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// edfPatcher writes a copy of an EDF or BDF source with the results in place of their channels.
// The header, the annotations and all other signals stay as they were.
type edfPatcher struct {
	*edfFile
	out      *output
	buffered *bufio.Writer
	written  edfHeader
	record   []byte // in the source's sample size
	widened  []byte
	records  int64 // written
	at       int   // rows of record that hold results
	// unbounded is set once the source's own samples have left their stated range, which is then no limit.
	unbounded bool
}

func newEDFPatcher(out *output, format Format) (encoder, error) {
	source := out.source
	e := &edfPatcher{edfFile: source.edf, out: out, buffered: bufio.NewWriterSize(out, chunkBytes), written: source.edf.header}
	if format != e.header.format() {
		e.written.relabelAsBDF()
	}
	if track := e.channels[out.channels[0].Index]; source.selected.Rate != tidy(float64(track.samples)/e.duration) {
		return nil, fmt.Errorf("the result keeps the input's %s header, so --sample-rate cannot apply; leave it out", e.header.format())
	}
	_, err := e.buffered.Write(e.written.marshal())
	return e, err
}

func (h *edfHeader) relabelAsBDF() {
	h.version, h.signals = bdfVersion, slices.Clone(h.signals)
	if rest, plus := strings.CutPrefix(h.reserved, "EDF+"); plus {
		h.reserved = "BDF+" + rest
	} else {
		h.reserved = "24BIT"
	}
	for i := range h.signals {
		if s := &h.signals[i]; s.isAnnotation() {
			// BDF+ requires this range of an annotation signal, and EDFlib refuses any other.
			s.label, s.digitalMin, s.digitalMax = "BDF Annotations", "-8388608", "8388607"
		}
	}
}

func (e *edfPatcher) encode(f *frame) (err error) {
	perRecord := e.channels[e.out.channels[0].Index].samples
	for row := 0; row < f.block.Rows; {
		if e.at == 0 {
			if e.record, err = e.readRecord(e.record, e.records); err != nil {
				return readFailure(e.out.source.info.Path, err)
			}
			e.unbounded = e.unbounded || slices.ContainsFunc(e.out.channels, e.leavesItsRange)
		}
		rows := min(f.block.Rows-row, perRecord-e.at)
		for column, channel := range e.out.channels {
			track := e.channels[channel.Index]
			p := e.bytesOf(e.record, track)[e.at*e.stored.size:]
			if e.unbounded {
				track.scale = track.scale.extended(e.stored)
			}
			for r := range rows {
				v, kept := f.number(row+r, column)
				if kept {
					continue
				}
				bits := track.scale.bits(v, e.stored, &e.out.losses[column])
				e.stored.store(p[r*e.stored.size:], bits)
				f.readBack(row+r, column, track.scale.physical(e.stored.value(bits)))
			}
		}
		row += rows
		e.at += rows
		if e.at == perRecord {
			if err := e.writeRecord(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *edfPatcher) quantises() bool { return true }

func (e *edfPatcher) leavesItsRange(c Channel) bool {
	track := e.channels[c.Index]
	for sample := range slices.Chunk(e.bytesOf(e.record, track), e.stored.size) {
		if v := e.stored.value(e.stored.load(sample)); (v-track.scale.digitalMin)*(v-track.scale.digitalMax) > 0 {
			return true
		}
	}
	return false
}

func (e *edfPatcher) writeRecord() error {
	record := e.record
	if e.written.format() != e.header.format() {
		record = e.widen()
	}
	e.records, e.at = e.records+1, 0
	_, err := e.buffered.Write(record)
	return err
}

// widen turns a 16-bit record into a 24-bit one. Annotations are bytes, so they are padded instead.
func (e *edfPatcher) widen() []byte {
	wide := e.written.stored()
	e.widened = resized(e.widened, e.recordSamples*wide.size)
	for i := range e.recordSamples {
		digital := e.stored.value(e.stored.load(e.record[i*e.stored.size:]))
		wide.store(e.widened[i*wide.size:], uint64(int64(digital)))
	}
	for _, track := range e.annotations {
		p := e.widened[track.first*wide.size:][:track.samples*wide.size]
		clear(p[copy(p, e.bytesOf(e.record, track)):])
	}
	return e.widened
}

func (e *edfPatcher) finish(rows int64) error {
	if e.at > 0 {
		e.out.notes = append(e.out.notes, fmt.Sprintf("the results end at sample %d, inside a data record; the rest of that record is the input's", rows))
		if err := e.writeRecord(); err != nil {
			return err
		}
	}
	if err := e.buffered.Flush(); err != nil {
		return err
	}
	if stated, _ := edfCount("number of records", e.written.records, -1); stated != e.records { // checked at Open
		e.written.records = strconv.FormatInt(e.records, 10)
	}
	_, err := e.out.file.WriteAt(e.written.marshal(), 0)
	return err
}
