package edf

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// How EDF+ starts the fields about the patient and the recording. Each has a date, or X for what is not known.
var (
	plusPatient   = regexp.MustCompile(`^\S+ [MFX] (X|\d\d-[A-Z]{3}-\d{4}) \S+`)
	plusRecording = regexp.MustCompile(`^Startdate (X|\d\d-[A-Z]{3}-\d{4})( \S+){3}`)
)

// The spellings of a date in those fields, and in the header's own.
const plusDate, headerDate = "02-Jan-2006", "02.01.06"

// makePlus turns a plain header into one of EDF+ or BDF+. Free text moves behind the subfields that these require.
func (h *header) makePlus(family string, warn func(string)) {
	h.reserved = family + "+C"
	if !startsWithDate(h.patient, plusPatient, func(time.Time) bool { return true }) {
		h.patient = behind("X X X X", h.patient, warn)
	}
	if !startsWithDate(h.recording, plusRecording, func(start time.Time) bool { return start.Format(headerDate) == h.date }) {
		h.recording = behind("Startdate X X X X", h.recording, warn)
	}
}

// startsWithDate reports whether a field has a form, and in it an X or a real date that fits.
func startsWithDate(field string, form *regexp.Regexp, fits func(time.Time) bool) bool {
	parts := form.FindStringSubmatch(field)
	if parts == nil {
		return false
	}
	date, err := time.Parse(plusDate, parts[1])
	return parts[1] == "X" || err == nil && fits(date)
}

func behind(subfields, text string, warn func(string)) string {
	const width = 80
	field := strings.TrimSpace(subfields + " " + text)
	if len(field) > width {
		warn(fmt.Sprintf("to become EDF+, the header lost the end of a text: %q", field[width:]))
	}
	return field
}
