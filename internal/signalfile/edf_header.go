package signalfile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// An EDF header is fixed-width text: 256 bytes about the recording, then 256 for each signal, stored
// field by field. BDF differs in its first 8 bytes and in having 24-bit samples.
const (
	edfHeaderUnit  = 256
	edfMaxSignals  = 9999
	edfMaxRecords  = 99_999_999
	edfNumberWidth = 8
	// edfMaxRecordBytes bounds memory, since a record is read whole. The standard advises 61,440.
	edfMaxRecordBytes = 1 << 29
	edfVersion        = "0"
	bdfVersion        = "\xFFBIOSEMI"
)

// edfHeader holds the fields as text, so that writing one back changes nothing.
type edfHeader struct {
	version, patient, recording, date, time, length, reserved, records, duration, signalCount string

	signals []edfSignal
}

type edfSignal struct {
	label, transducer, unit, physicalMin, physicalMax, digitalMin, digitalMax, filtering, samples, reserved string
}

type edfField struct {
	text  *string
	width int
}

// fields lists the header's fields in the file's order.
func (h *edfHeader) fields() []edfField {
	fields := []edfField{
		{&h.version, 8}, {&h.patient, 80}, {&h.recording, 80}, {&h.date, 8}, {&h.time, 8},
		{&h.length, 8}, {&h.reserved, 44}, {&h.records, 8}, {&h.duration, 8}, {&h.signalCount, 4},
	}
	const perSignal = 10
	general := len(fields)
	fields = append(fields, make([]edfField, perSignal*len(h.signals))...)
	for i := range h.signals {
		s := &h.signals[i]
		for j, field := range [perSignal]edfField{
			{&s.label, 16}, {&s.transducer, 80}, {&s.unit, 8}, {&s.physicalMin, 8}, {&s.physicalMax, 8},
			{&s.digitalMin, 8}, {&s.digitalMax, 8}, {&s.filtering, 80}, {&s.samples, 8}, {&s.reserved, 32},
		} {
			fields[general+j*len(h.signals)+i] = field
		}
	}
	return fields
}

func (h *edfHeader) size() int64 { return edfHeaderUnit * int64(1+len(h.signals)) }

func (h *edfHeader) format() Format {
	if h.version == bdfVersion {
		return BDF
	}
	return EDF
}

func (h *edfHeader) stored() sampleType {
	if h.format() == BDF {
		return sampleType{kind: signed, size: 3}
	}
	return sampleType{kind: signed, size: 2}
}

func (h *edfHeader) marshal() []byte {
	p := make([]byte, 0, h.size())
	for _, field := range h.fields() {
		p = append(p, (*field.text + strings.Repeat(" ", field.width))[:field.width]...)
	}
	return p
}

func (h *edfHeader) readFields(in io.ReaderAt) error {
	p := make([]byte, h.size())
	if _, err := in.ReadAt(p, 0); err != nil {
		return err
	}
	for _, field := range h.fields() {
		*field.text, p = strings.TrimRight(string(p[:field.width]), " "), p[field.width:]
	}
	return nil
}

func readEDFHeader(in input) (edfHeader, error) {
	var h edfHeader
	if err := h.readFields(in.file); err != nil {
		return h, err
	}
	if h.version != bdfVersion && edfText(h.version) != edfVersion {
		return h, errors.New("it is not an EDF or BDF file: it starts with neither 0 nor BIOSEMI")
	}
	count, err := edfCount("number of signals", h.signalCount, 1)
	if err != nil {
		return h, err
	}
	if count > edfMaxSignals || edfHeaderUnit*(1+count) > in.size {
		return h, fmt.Errorf("the file is cut off or damaged: its header claims %d signals and it has only %d bytes", count, in.size)
	}
	h.signals = make([]edfSignal, count)
	return h, h.readFields(in.file)
}

func (s *edfSignal) isAnnotation() bool {
	label := edfText(s.label)
	return label == "EDF Annotations" || label == "BDF Annotations"
}

// edfText decodes a field. The standard says ASCII; recorders write the µ of µV in Latin-1.
func edfText(field string) string {
	text, _ := charmap.ISO8859_1.NewDecoder().String(field) // every byte is valid Latin-1
	return strings.Trim(text, " \x00")
}

// edfNumber reads a numeric field. Some recorders write their locale's decimal comma.
func edfNumber(what, field string) (float64, error) {
	v, err := strconv.ParseFloat(strings.Replace(edfText(field), ",", ".", 1), 64)
	if err != nil || !(math.Abs(v) < 1e100) {
		return 0, fmt.Errorf("its header gives the %s as %q, which is not a usable number; the file is damaged", what, edfText(field))
	}
	return v, nil
}

func edfCount(what, field string, least int64) (int64, error) {
	n, err := strconv.ParseInt(edfText(field), 10, 64)
	if err != nil || n < least {
		return 0, fmt.Errorf("its header gives the %s as %q, and it must be a whole number from %d; the file is damaged", what, edfText(field), least)
	}
	return n, nil
}

// isTrigger knows BioSemi's description of its Status channel, which other recorders copy.
func (s *edfSignal) isTrigger() bool {
	return strings.EqualFold(edfText(s.unit), "Boolean") || strings.HasPrefix(strings.ToLower(edfText(s.transducer)), "trigger")
}

// edfScale maps a signal's digital range linearly onto its physical one.
type edfScale struct {
	physicalMin, gain, digitalMin, digitalMax float64
}

// scale reports ok as false, with a gain of 1, for an empty range. Trigger channels often have one.
func (s *edfSignal) scale(stored sampleType) (scale edfScale, ok bool, err error) {
	var v [4]float64
	for i, field := range [4][2]string{
		{"physical minimum", s.physicalMin}, {"physical maximum", s.physicalMax},
		{"digital minimum", s.digitalMin}, {"digital maximum", s.digitalMax},
	} {
		if v[i], err = edfNumber(field[0]+" of "+edfText(s.label), field[1]); err != nil {
			return scale, false, err
		}
	}
	if gain := (v[1] - v[0]) / (v[3] - v[2]); gain != 0 && math.Abs(gain) < 1e100 {
		return edfScale{physicalMin: v[0], gain: gain, digitalMin: v[2], digitalMax: v[3]}, true, nil
	}
	low, high := stored.limits()
	return edfScale{physicalMin: low, gain: 1, digitalMin: low, digitalMax: high}, false, nil
}

func (s edfScale) physical(digital float64) float64 {
	// The conversion forbids a fused multiply-add, so that every processor reads the same values.
	return float64((digital-s.digitalMin)*s.gain) + s.physicalMin
}

// extended returns the same mapping over all that a sample can hold.
func (s edfScale) extended(stored sampleType) edfScale {
	low, high := stored.limits()
	return edfScale{physicalMin: s.physical(low), gain: s.gain, digitalMin: low, digitalMax: high}
}

// bits returns the stored sample nearest to a physical value.
func (s edfScale) bits(v float64, stored sampleType, loss *Loss) uint64 {
	digital := func(v float64) float64 { return (v-s.physicalMin)/s.gain + s.digitalMin }
	low, high := stored.limits()
	low, high = max(low, min(s.digitalMin, s.digitalMax)), min(high, max(s.digitalMin, s.digitalMax))
	return uint64(int64(quantise(digital(v), digital(0), low, high, loss)))
}
