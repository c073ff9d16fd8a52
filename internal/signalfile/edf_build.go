package signalfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// edfAdvisedRecordBytes is the largest data record that the standard recommends.
const edfAdvisedRecordBytes = 61440

// edfBuilder writes plain EDF or BDF from another format. The header needs each channel's range and
// a record length that divides the rows, so the samples wait in scratch space until the end.
type edfBuilder struct {
	out    *output
	header edfHeader
	ranges []valueRange
	row    []byte
}

type valueRange struct {
	low, high  float64
	fractional bool
}

func newEDFBuilder(out *output, format Format) (encoder, error) {
	if out.source.selected.Rate == 0 {
		return nil, errors.New("EDF and BDF need a sample rate and the input has none; give --sample-rate")
	}
	if len(out.channels) > edfMaxSignals {
		return nil, fmt.Errorf("EDF and BDF hold at most %d channels and there are %d; write .npy", edfMaxSignals, len(out.channels))
	}
	// 1 January 1985 and X are the standard's spellings of "not known".
	h := edfHeader{version: edfVersion, patient: "X X X X", recording: "Startdate X X X X", date: "01.01.85", time: "00.00.00"}
	if format == BDF {
		h.version, h.reserved = bdfVersion, "24BIT"
	}
	if source := out.source.edf; source != nil {
		from := source.header
		h.patient, h.recording, h.date, h.time = from.patient, from.recording, from.date, from.time
		out.notes = append(out.notes, "an EDF made from a BDF has only the channels written, and no annotations; write .bdf to keep the rest")
	}
	ranges := slices.Repeat([]valueRange{{low: math.Inf(1), high: math.Inf(-1)}}, len(out.channels))
	return &edfBuilder{out: out, header: h, ranges: ranges}, nil
}

func (e *edfBuilder) encode(f *frame) error {
	for row := range f.block.Rows {
		e.row = e.row[:0]
		for column := range e.ranges {
			v, _ := f.number(row, column)
			e.row = binary.LittleEndian.AppendUint64(e.row, math.Float64bits(v))
			if math.IsNaN(v) {
				v = 0 // which it is written as
			}
			if r := &e.ranges[column]; !math.IsInf(v, 0) {
				r.low, r.high, r.fractional = min(r.low, v), max(r.high, v), r.fractional || v != math.Trunc(v)
			}
		}
		if err := e.out.scratch.write(0, e.row); err != nil {
			return err
		}
	}
	return nil
}

func (e *edfBuilder) finish(rows int64) error {
	stored, channels := e.header.stored(), len(e.ranges)
	perRecord, err := e.chooseRecords(rows)
	if err != nil {
		return err
	}
	scales, err := e.describeSignals(perRecord)
	if err != nil {
		return err
	}

	w := bufio.NewWriterSize(e.out, chunkBytes)
	if _, err := w.Write(e.header.marshal()); err != nil {
		return err
	}
	samples := e.out.scratch.reader(0)
	values, record := make([]byte, 8*channels), make([]byte, perRecord*channels*stored.size)
	for row := int64(0); row < rows; row += int64(perRecord) {
		for at := range perRecord {
			padding := row+int64(at) >= rows
			if !padding {
				if _, err := io.ReadFull(samples, values); err != nil {
					return err
				}
			}
			for column, scale := range scales {
				loss := &e.out.losses[column]
				if padding {
					loss = &Loss{}
				}
				v := float64LE.value(float64LE.load(values[8*column:]))
				bits := scale.bits(v, stored, loss)
				if e.out.source.exact && math.Abs(scale.physical(stored.value(bits))-v) > 0 {
					loss.Rounded++
				}
				stored.store(record[(column*perRecord+at)*stored.size:], bits)
			}
		}
		if _, err := w.Write(record); err != nil {
			return err
		}
	}
	return w.Flush()
}

// chooseRecords picks the samples a record. Its duration must fit 8 characters exactly, or the rate
// would change. Among those, a length that divides the rows is best, and then one nearest a second.
func (e *edfBuilder) chooseRecords(rows int64) (int, error) {
	rate := e.out.source.selected.Rate
	advised := edfAdvisedRecordBytes / (len(e.ranges) * e.header.stored().size)
	best, bestCost := 0, math.Inf(1)
	for n := 1; n <= advised || best == 0 && n <= 256*advised; n++ {
		duration := strconv.FormatFloat(tidy(float64(n)/rate), 'f', -1, 64)
		records := (rows + int64(n) - 1) / int64(n)
		if len(duration) > edfNumberWidth || records > edfMaxRecords {
			continue
		}
		padding := records*int64(n) - rows
		if cost := 1000*float64(padding) + math.Abs(math.Log(float64(n)/rate)); cost < bestCost {
			best, bestCost = n, cost
			e.header.duration, e.header.records = duration, strconv.FormatInt(records, 10)
		}
	}
	if best == 0 {
		return 0, fmt.Errorf("an EDF header cannot state a rate of %g Hz; give a rounder one with --sample-rate, or write .npy", rate)
	}
	if rest := int(rows % int64(best)); rest > 0 {
		e.out.notes = append(e.out.notes, fmt.Sprintf("the last sample is repeated %d times, to fill the last data record", best-rest))
	}
	return best, nil
}

// describeSignals completes the header. Integers that fit are stored as they are; any other channel
// is spread over the whole digital range.
func (e *edfBuilder) describeSignals(perRecord int) ([]edfScale, error) {
	stored := e.header.stored()
	low, high := stored.limits()
	digitalMin, digitalMax := stored.format(low), stored.format(high)
	scales := make([]edfScale, len(e.ranges))
	var altered []string
	for i, c := range e.out.channels {
		s := edfSignal{
			label: edfASCII(c.Name, 16), unit: edfASCII(c.Unit, 8), samples: strconv.Itoa(perRecord),
			physicalMin: digitalMin, physicalMax: digitalMax, digitalMin: digitalMin, digitalMax: digitalMax,
		}
		if s.label != c.Name || s.unit != c.Unit {
			altered = append(altered, c.heading())
		}
		if r := e.ranges[i]; r.fractional || r.low < low || r.high > high {
			if r.low == r.high {
				r.low, r.high = min(r.low, 0), max(r.high, 0)
			}
			s.physicalMin, s.physicalMax = edfBound(r.low, -1), edfBound(r.high, +1)
		}
		var err error
		if scales[i], _, err = s.scale(stored); err != nil {
			return nil, fmt.Errorf("the range of %s does not fit an EDF header; write .npy", c.Name)
		}
		e.header.signals = append(e.header.signals, s)
	}
	if altered != nil {
		e.out.notes = append(e.out.notes, "EDF names are 16 ASCII characters and units 8, so these were altered: "+abridge(altered))
	}
	e.header.signalCount, e.header.length = strconv.Itoa(len(scales)), strconv.FormatInt(e.header.size(), 10)
	return scales, nil
}

// edfBound returns the closest number to v on the given side of it (-1 or +1) that fits a field,
// or "" if there is none.
func edfBound(v, side float64) string {
	for digits := edfNumberWidth; digits > 0; digits-- {
		step := math.Pow(10, math.Floor(math.Log10(math.Abs(v)))+1-float64(digits))
		bound := 0.0
		if v != 0 {
			bound = tidy(side * math.Ceil(side*v/step) * step)
		}
		for _, style := range []byte{'f', 'E'} {
			if text := strconv.FormatFloat(bound, style, -1, 64); len(text) <= edfNumberWidth {
				return text
			}
		}
	}
	return ""
}

func edfASCII(text string, width int) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == 'µ' || r == 'μ':
			return 'u'
		case r < ' ' || r > '~':
			return '_'
		}
		return r
	}, text)
	return text[:min(len(text), width)]
}
