package edf

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// builder writes plain EDF or BDF from another format. The header needs each channel's range and
// a record length that divides the rows, so the samples wait in scratch space until the end.
type builder struct {
	out      *format.Output
	header   header
	channels []builtChannel
	row      []byte
}

type builtChannel struct {
	valueRange
	fractional bool
	scale      scale
	// Of the changes from the last sample, the blurs are those that rounding disturbs.
	last           float64
	changes, blurs int64
}

// newBuilder takes the patient and the start from a source of the same family, which may be nil.
func newBuilder(out *format.Output, source *decoder, asBDF bool) (format.Encoder, error) {
	if out.Selected.Rate == 0 {
		return nil, message.Errorf("EDF and BDF need a sample rate and the input has none; give --sample-rate")
	}
	if len(out.Channels) > maxSignals {
		return nil, fmt.Errorf("EDF and BDF hold at most %d channels and there are %d; write .npy", maxSignals, len(out.Channels))
	}
	// 1 January 1985 and X are the standard's spellings of "not known".
	h := header{version: edfVersion, patient: "X X X X", recording: "Startdate X X X X", date: "01.01.85", time: "00.00.00"}
	if asBDF {
		h.version, h.reserved = bdfVersion, "24BIT"
	}
	if source != nil {
		from := source.header
		h.patient, h.recording, h.date, h.time = from.patient, from.recording, from.date, from.time
		out.Warn("an EDF made from a BDF has only the channels written, and no annotations; write .bdf to keep the rest")
	}
	return &builder{out: out, header: h, channels: slices.Repeat([]builtChannel{{valueRange: emptyRange()}}, len(out.Channels))}, nil
}

func (e *builder) Encode(f *format.Frame) error {
	for row := range f.Block.Rows {
		e.row = e.row[:0]
		for column := range e.channels {
			v, _ := f.Number(row, column)
			e.row = binary.LittleEndian.AppendUint64(e.row, math.Float64bits(v))
			c := &e.channels[column]
			c.include(v)
			c.fractional = c.fractional || v-math.Floor(v) > 0
		}
		if err := e.out.Scratch.Write(0, e.row); err != nil {
			return err
		}
	}
	return nil
}

func (e *builder) Finish(rows int64) error {
	perRecord, err := e.chooseRecords(rows)
	if err != nil {
		return err
	}
	if err := e.describeSignals(perRecord); err != nil {
		return err
	}
	w := bufio.NewWriterSize(e.out, bufferBytes)
	if _, err := w.Write(e.header.marshal()); err != nil {
		return err
	}
	if err := e.writeRecords(w, rows, perRecord); err != nil {
		return err
	}
	e.warnOfCoarseSteps()
	return w.Flush()
}

func (e *builder) writeRecords(w io.Writer, rows int64, perRecord int) error {
	stored, samples := e.header.stored(), e.out.Scratch.Reader(0)
	values, record := make([]byte, 8*len(e.channels)), make([]byte, perRecord*len(e.channels)*stored.Size)
	for row := int64(0); row < rows; row += int64(perRecord) {
		for at := range perRecord {
			padding := row+int64(at) >= rows
			if !padding {
				if _, err := io.ReadFull(samples, values); err != nil {
					return err
				}
			}
			for column := range e.channels {
				loss := &e.out.Losses[column]
				if padding {
					loss = &sample.Loss{}
				}
				v := math.Float64frombits(binary.LittleEndian.Uint64(values[8*column:]))
				stored.Store(record[(column*perRecord+at)*stored.Size:], e.round(&e.channels[column], v, stored, loss))
			}
		}
		if _, err := w.Write(record); err != nil {
			return err
		}
	}
	return nil
}

// round returns the stored sample nearest to a channel's next value, and counts what that costs.
func (e *builder) round(c *builtChannel, v float64, stored sample.Type, loss *sample.Loss) uint64 {
	const tolerated = 0.02 // of a change
	bits := c.scale.bits(v, stored, loss)
	rounding := math.Abs(c.scale.physical(stored.Value(bits)) - v)
	if e.out.Exact && rounding > 0 {
		loss.Rounded++
	}
	if change := math.Abs(v - c.last); change > 0 {
		c.changes++
		if rounding > tolerated*change {
			c.blurs++
		}
		c.last = v
	}
	return bits
}

func (e *builder) warnOfCoarseSteps() {
	var coarse []string
	for i, c := range e.channels {
		if 2*c.blurs > c.changes {
			coarse = append(coarse, fmt.Sprintf("%s (%.3g)", e.out.Channels[i].Name, c.scale.gain))
		}
	}
	if coarse != nil {
		e.out.Warn("a few far values make the range so wide that its steps flatten the rest of " + phrase.List(coarse) + "; clean it first, or write .npy")
	}
}

// describeSignals completes the header. Whole numbers that fit get steps of 1, and any other channel
// is spread over the whole digital range.
func (e *builder) describeSignals(perRecord int) (err error) {
	stored := e.header.stored()
	low, high := stored.Limits()
	var altered []string
	for i, label := range labels(format.Names(e.out.Channels)) {
		named, c := e.out.Channels[i], &e.channels[i]
		s := signal{label: label, unit: prefix(toASCII(named.Unit), unitWidth), samples: strconv.Itoa(perRecord)}
		if s.label != named.Name || s.unit != named.Unit {
			altered = append(altered, fmt.Sprintf("%s to %s", format.Heading(named), format.Heading(format.Channel{Name: s.label, Unit: s.unit})))
		}
		r := c.valueRange
		switch {
		case !c.fractional && r.low >= low && r.high <= high:
			r = valueRange{low, high}
		case !c.fractional && r.low >= 0 && r.high <= high-low:
			r = valueRange{0, high - low}
		case !c.fractional && r.high-r.low <= high-low:
			r.high = r.low + high - low
		case r.low == r.high:
			r.include(0)
		}
		if c.scale, err = s.span(r, stored); err != nil {
			return err
		}
		e.header.signals = append(e.header.signals, s)
	}
	if altered != nil {
		e.out.Warn("EDF names are 16 ASCII characters and units 8, so these were altered: " + phrase.List(altered))
	}
	e.header.signalCount, e.header.length = strconv.Itoa(len(e.channels)), strconv.FormatInt(e.header.size(), 10)
	return nil
}
