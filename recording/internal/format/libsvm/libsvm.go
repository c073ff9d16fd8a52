// Package libsvm reads sparse labelled rows.
package libsvm

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/lines"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// A LIBSVM line is "label index:value index:value …", and an index left out has the value 0.
// format.Channel 0 is the label, so with the usual one-based indices, feature i is channel i.

// Format is LIBSVM, which is only read.
var Format = format.Format{Extensions: []string{"libsvm", "svm"}, Open: open, Streams: true}

// maxSurveyedIndex is the highest index that a file may have without --width. Rows are read as dense, so one
// stray index would otherwise make a small file cost as much as a huge one.
const maxSurveyedIndex = 1 << 16

func open(in format.Input, options format.Options) (*format.Source, error) {
	options.Width = cmp.Or(options.Width, options.Features)
	d := &decoder{base: 1, features: options.Width}
	rows := int64(format.Unknown)
	if in.Reopen == nil && options.Width == 0 {
		return nil, message.Errorf("a LIBSVM stream does not say how many features it has; give --width")
	}
	if in.Reopen != nil {
		whole, err := in.Reopen()
		if err != nil {
			return nil, err
		}
		if rows, err = d.survey(whole); err != nil {
			return nil, err
		}
	}
	if options.Width == 0 && d.features > maxSurveyedIndex {
		return nil, message.Errorf("its indices make %d features, which is over the limit of %d; correct the index, or give --width %[1]d if it is right", d.features, maxSurveyedIndex)
	}
	d.text, d.row = lines.NewReader(in, encoding.Nop), make([]string, 1+d.features)

	channels := format.UnnamedChannels(len(d.row), rows, 0)
	channels[0].Name = "label"
	for i := range d.features {
		channels[1+i].Name = "f" + strconv.Itoa(d.base+i)
	}
	s := &format.Source{Info: format.Info{Encoding: "sparse text"}, Decoder: d, Stored: sample.Float64, Textual: true, CodesLabels: true}
	format.SetChannels(&s.Info, channels)
	return s, nil
}

type decoder struct {
	text     *lines.Reader
	base     int // the first feature's index; scikit-learn writes 0
	features int
	row      []string // the current line's cells, by channel
}

// survey counts the rows, and finds the range of the indices.
func (d *decoder) survey(in io.Reader) (rows int64, err error) {
	text, last := lines.NewReader(in, encoding.Nop), 0
	for ; ; rows++ {
		_, err := nextRow(text, func(index int, _ string) error {
			d.base, last = min(d.base, index), max(last, index)
			return nil
		})
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return 0, err
		}
	}
	if d.features == 0 {
		d.features = last + 1 - d.base
	}
	return rows, nil
}

// nextRow passes each feature of the next row to visit, and returns its label, which may be absent.
func nextRow(in *lines.Reader, visit func(index int, value string) error) (label string, err error) {
	var text string
	for text == "" {
		if text, err = in.Next(); err != nil {
			return "", err
		}
		text, _, _ = strings.Cut(text, "#")
		text = strings.TrimSpace(text)
	}
	first := true
	for field := range strings.FieldsSeq(text) {
		name, value, isPair := strings.Cut(field, ":")
		index, err := strconv.ParseUint(name, 10, 31)
		switch {
		case first && !isPair:
			label, err = field, nil
		case name == "qid":
			err = nil
		case !isPair || err != nil || value == "":
			err = fmt.Errorf("%s is not index:value; the file is cut off, or not LIBSVM", phrase.Quote(field))
		case index >= format.MaxChannels:
			err = fmt.Errorf("feature index %d is over the limit of %d", index, format.MaxChannels-1)
		default:
			err = visit(int(index), value)
		}
		if err != nil {
			return "", fmt.Errorf("line %d: %w", in.Number, err)
		}
		first = false
	}
	return label, nil
}

func (d *decoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	for row := range b.Rows {
		clear(d.row)
		label, err := nextRow(d.text, d.setFeature)
		if errors.Is(err, io.EOF) {
			return row, nil
		} else if err != nil {
			return row, err
		}
		d.row[0] = label
		for column, index := range chosen.Indices {
			text := d.row[index]
			if text == "" && index > 0 {
				text = "0"
			}
			if err := b.SetText(row, column, text, cell.Style{}, chosen); err != nil {
				return row, fmt.Errorf("line %d: %w", d.text.Number, err)
			}
		}
	}
	return b.Rows, nil
}

func (d *decoder) setFeature(index int, value string) error {
	channel := 1 + index - d.base
	if channel < 1 || channel > d.features {
		return message.Errorf("feature index %d is outside %d to %d; raise --width, or read a file without it", index, d.base, d.base+d.features-1)
	}
	if d.row[channel] != "" {
		return fmt.Errorf("feature %d appears twice; give each once", index)
	}
	d.row[channel] = value
	return nil
}
