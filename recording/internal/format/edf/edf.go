// Package edf reads and writes EDF and its 24-bit twin BDF, with their EDF+ and BDF+ forms.
package edf

import (
	"bytes"
	"regexp"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// Formats are EDF and BDF. Either is read under either extension.
var Formats = []format.Format{
	{Extensions: []string{"edf"}, Open: open, Create: create, Recognise: isEDF},
	{Extensions: []string{"bdf"}, Open: open, Create: create, Recognise: func(head []byte) bool { return bytes.HasPrefix(head, []byte(bdfVersion)) }},
}

// edfStart matches the version, two fields of text, and the start date and time.
var edfStart = regexp.MustCompile(`^0 {7}[^\n]{80,160}(\d\d\.\d\d\.\d\d){2}`)

func isEDF(head []byte) bool { return edfStart.Match(head) }

// create copies a source of the same family, if its samples fit. Anything else is built anew.
func create(out *format.Output) (format.Encoder, error) {
	source, _ := out.Source.Decoder.(*decoder)
	if out.Ahead {
		// The source's records and start are not those of the rows ahead.
		source = nil
	}
	asBDF := out.Format == "bdf"
	if source != nil && !out.Foreign && (asBDF || !source.header.isBDF()) {
		patcher, err := newPatcher(out, source.file, asBDF)
		return &annotator{Encoder: patcher, out: out, source: source.file}, err
	}
	builder, err := newBuilder(out, source, asBDF)
	return &annotator{Encoder: builder, out: out}, err
}
