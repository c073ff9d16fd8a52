package edf

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// An EDF header is fixed-width text: 256 bytes about the recording, then 256 for each signal, stored
// field by field. BDF differs in its first 8 bytes and in having 24-bit samples.
const (
	headerUnit  = 256
	maxSignals  = 9999
	maxRecords  = 99_999_999
	numberWidth = 8
	// maxRecordBytes bounds memory, since a record is read whole. The standard advises 61,440.
	maxRecordBytes = 1 << 29
	edfVersion     = "0"
	bdfVersion     = "\xFFBIOSEMI"
)

// header holds the fields as text, so that writing one back changes nothing.
type header struct {
	version, patient, recording, date, time, length, reserved, records, duration, signalCount string

	signals []signal
}

type signal struct {
	label, transducer, unit, physicalMin, physicalMax, digitalMin, digitalMax, filtering, samples, reserved string
}

type field struct {
	text  *string
	width int
}

// fields lists the header's fields in the file's order.
func (h *header) fields() []field {
	fields := []field{
		{&h.version, 8}, {&h.patient, 80}, {&h.recording, 80}, {&h.date, 8}, {&h.time, 8},
		{&h.length, 8}, {&h.reserved, 44}, {&h.records, 8}, {&h.duration, 8}, {&h.signalCount, 4},
	}
	const perSignal = 10
	general := len(fields)
	fields = append(fields, make([]field, perSignal*len(h.signals))...)
	for i := range h.signals {
		s := &h.signals[i]
		for j, f := range [perSignal]field{
			{&s.label, 16}, {&s.transducer, 80}, {&s.unit, 8}, {&s.physicalMin, 8}, {&s.physicalMax, 8},
			{&s.digitalMin, 8}, {&s.digitalMax, 8}, {&s.filtering, 80}, {&s.samples, 8}, {&s.reserved, 32},
		} {
			fields[general+j*len(h.signals)+i] = f
		}
	}
	return fields
}

func (h *header) size() int64 { return headerUnit * int64(1+len(h.signals)) }

func (h *header) isBDF() bool { return h.version == bdfVersion }

func (h *header) stored() sample.Type {
	if h.isBDF() {
		return sample.Type{Kind: sample.Signed, Size: 3}
	}
	return sample.Type{Kind: sample.Signed, Size: 2}
}

func (h *header) marshal() []byte {
	p := make([]byte, 0, h.size())
	for _, field := range h.fields() {
		p = append(p, (*field.text + strings.Repeat(" ", field.width))[:field.width]...)
	}
	return p
}

func (h *header) readFields(in io.ReaderAt) error {
	p := make([]byte, h.size())
	if _, err := in.ReadAt(p, 0); err != nil {
		return err
	}
	for _, field := range h.fields() {
		*field.text, p = strings.TrimRight(string(p[:field.width]), " "), p[field.width:]
	}
	return nil
}

func readHeader(in format.Input) (header, error) {
	var h header
	if err := h.readFields(in.File); err != nil {
		return h, err
	}
	if h.version != bdfVersion && trimmed(h.version) != edfVersion {
		return h, errors.New("it is not an EDF or BDF file: it starts with neither 0 nor BIOSEMI")
	}
	count, err := parseCount("number of signals", h.signalCount, 1)
	if err != nil {
		return h, err
	}
	if count > maxSignals || headerUnit*(1+count) > in.Size {
		return h, fmt.Errorf("the file is cut off or damaged: its header claims %d signals and it has only %d bytes", count, in.Size)
	}
	h.signals = make([]signal, count)
	return h, h.readFields(in.File)
}

func (s *signal) isAnnotation() bool {
	label := trimmed(s.label)
	return label == "EDF Annotations" || label == "BDF Annotations"
}

// decodeText decodes a field. The standard says ASCII, and recorders write Latin-1 or UTF-8.
func decodeText(field string) string {
	// The space keeps the last character from being taken for one that was cut short.
	encoding, _, _ := charset.DetermineEncoding([]byte(field+" "), "")
	text, _ := encoding.NewDecoder().String(field) // what cannot be decoded is replaced
	return trimmed(text)
}

func trimmed(field string) string { return strings.Trim(field, " \x00") }

// parseNumber reads a numeric field. Some recorders write their locale's decimal comma.
func parseNumber(what, field string) (float64, error) {
	v, err := strconv.ParseFloat(strings.Replace(trimmed(field), ",", ".", 1), 64)
	if err != nil || !(math.Abs(v) < 1e100) {
		return 0, fmt.Errorf("its header gives the %s as %q, which is not a usable number; the file is damaged", what, trimmed(field))
	}
	return v, nil
}

func parseCount(what, field string, least int64) (int64, error) {
	n, err := strconv.ParseInt(trimmed(field), 10, 64)
	if err != nil || n < least {
		return 0, fmt.Errorf("its header gives the %s as %q, and it must be a whole number from %d; the file is damaged", what, trimmed(field), least)
	}
	return n, nil
}

// isTrigger knows BioSemi's description of its Status channel, which other recorders copy.
func (s *signal) isTrigger() bool {
	return strings.EqualFold(decodeText(s.unit), "Boolean") || strings.HasPrefix(strings.ToLower(decodeText(s.transducer)), "trigger")
}

// claimedRecords is Unknown for the −1 of a recording that was never closed, and for a field that holds no count.
func (h *header) claimedRecords() int64 {
	records, err := parseCount("number of records", h.records, 0)
	if err != nil {
		return format.Unknown
	}
	return records
}
