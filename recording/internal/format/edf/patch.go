package edf

import (
	"bufio"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// patcher writes a copy of an EDF or BDF source with the results in place of their channels.
// The header, the annotations and all other signals stay as they were.
type patcher struct {
	*file
	out      *format.Output
	buffered *bufio.Writer
	written  header
	record   []byte // in the source's sample size
	widened  []byte
	records  int64 // written
	at       int   // rows of record that hold results
	// unbounded is set once the source's own samples have left their stated range, which is then no limit.
	unbounded bool
	// overflows has one for each channel written.
	overflows []overflow
}

func newPatcher(out *format.Output, source *file, asBDF bool) (format.Encoder, error) {
	e := &patcher{file: source, out: out, buffered: bufio.NewWriterSize(out, bufferBytes), written: source.header}
	e.written.signals = slices.Clone(e.written.signals)
	e.overflows = slices.Repeat([]overflow{{valueRange: emptyRange()}}, len(out.Channels))
	if asBDF != e.header.isBDF() {
		e.written.relabelAsBDF()
	}
	if out.Selected.Rate != e.rate(e.channels[out.Channels[0].Index]) {
		return nil, message.Errorf("the result keeps the input's %s header, so --sample-rate cannot apply; leave it out", out.Source.Info.Format)
	}
	out.Quantises, out.KeepsTimes = true, true
	_, err := e.buffered.Write(e.written.marshal())
	return e, err
}

const bufferBytes = 256 << 10

func (e *patcher) Encode(f *format.Frame) (err error) {
	perRecord := e.channels[e.out.Channels[0].Index].samples
	for row := 0; row < f.Block.Rows; {
		if e.at == 0 {
			if e.record, err = e.readRecord(e.record, e.records); err != nil {
				return fmt.Errorf("reading %s again: %w", e.out.Source.Info.Path, err)
			}
			e.unbounded = e.unbounded || slices.ContainsFunc(e.out.Channels, e.leavesItsRange)
		}
		rows := min(f.Block.Rows-row, perRecord-e.at)
		for column := range e.out.Channels {
			if err := e.place(f, column, row, rows); err != nil {
				return err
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

// place puts some rows of one channel's results in the record.
func (e *patcher) place(f *format.Frame, column, first, rows int) error {
	t, loss, over := e.channels[e.out.Channels[column].Index], &e.out.Losses[column], &e.overflows[column]
	p := e.bytesOf(e.record, t)[e.at*e.stored.Size:]
	if e.unbounded {
		t.scale = t.scale.extended(e.stored)
	}
	for r := range rows {
		v, kept := f.Number(first+r, column)
		if kept {
			over.keptLead++
			continue
		}
		over.keptLead--
		clipped := loss.Clipped
		bits := t.scale.bits(v, e.stored, loss)
		e.stored.Store(p[r*e.stored.Size:], bits)
		if loss.Clipped > clipped && over.mayWiden() && !math.IsInf(v, 0) {
			if err := e.setAside(column, f.Block.Start+int64(first+r), v); err != nil {
				return err
			}
			continue
		}
		f.ReadBack(first+r, column, t.scale.physical(e.stored.Value(bits)))
	}
	return nil
}

func (h *header) relabelAsBDF() {
	h.version = bdfVersion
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

func (e *patcher) leavesItsRange(c format.Channel) bool {
	track := e.channels[c.Index]
	for bits := range slices.Chunk(e.bytesOf(e.record, track), e.stored.Size) {
		if v := e.stored.Value(e.stored.Load(bits)); (v-track.scale.digitalMin)*(v-track.scale.digitalMax) > 0 {
			return true
		}
	}
	return false
}

func (e *patcher) writeRecord() error {
	record := e.record
	if e.written.isBDF() != e.header.isBDF() {
		record = e.asBDF()
	}
	e.records, e.at = e.records+1, 0
	_, err := e.buffered.Write(record)
	return err
}

// asBDF turns a 16-bit record into a 24-bit one. Annotations are bytes, so they are padded instead.
func (e *patcher) asBDF() []byte {
	wide := e.written.stored()
	e.widened = room.Resized(e.widened, e.recordSamples*wide.Size)
	for i := range e.recordSamples {
		digital := e.stored.Value(e.stored.Load(e.record[i*e.stored.Size:]))
		wide.Store(e.widened[i*wide.Size:], uint64(int64(digital)))
	}
	for _, track := range e.annotations {
		p := e.widened[track.first*wide.Size:][:track.samples*wide.Size]
		clear(p[copy(p, e.bytesOf(e.record, track)):])
	}
	return e.widened
}

func (e *patcher) Finish(rows int64) error {
	if e.at > 0 {
		e.out.Warn(fmt.Sprintf("the results end at sample %d, inside a data record; the rest of that record is the input's", rows))
		if err := e.writeRecord(); err != nil {
			return err
		}
	}
	if err := e.buffered.Flush(); err != nil {
		return err
	}
	if err := e.widenRanges(); err != nil {
		return err
	}
	if e.written.claimedRecords() != e.records {
		e.written.records = strconv.FormatInt(e.records, 10)
	}
	_, err := e.out.File.WriteAt(e.written.marshal(), 0)
	return err
}
