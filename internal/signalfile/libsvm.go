package signalfile

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
)

// A LIBSVM line is "label index:value index:value …", and an index left out has the value 0.
// Channel 0 is the label, so with the usual one-based indices, feature i is channel i.

func openLIBSVM(in input, width int) (source, error) {
	d := &libsvmDecoder{base: 1, features: width}
	rows := int64(Unknown)
	if in.size != Unknown {
		var err error
		if rows, err = d.survey(io.NewSectionReader(in.file, 0, in.size)); err != nil {
			return source{}, err
		}
	} else if width == 0 {
		return source{}, errors.New("a LIBSVM stream does not say how many features it has; give --width")
	}
	d.lines, d.row = newLineReader(in, encoding.Nop), make([]string, 1+d.features)

	channels := unnamedChannels(len(d.row), rows, 0)
	channels[0].Name = "label"
	for i := range d.features {
		channels[1+i].Name = "f" + strconv.Itoa(d.base+i)
	}
	s := source{info: Info{Format: LIBSVM, Encoding: "sparse text"}, stored: float64LE, decoder: d}
	s.info.setChannels(channels)
	return s, nil
}

type libsvmDecoder struct {
	lines    *lineReader
	base     int // the first feature's index; scikit-learn writes 0
	features int
	row      []string // the current line's cells, by channel
}

// survey counts the rows, and finds the range of the indices.
func (d *libsvmDecoder) survey(in io.Reader) (rows int64, err error) {
	lines, last := newLineReader(in, encoding.Nop), 0
	for ; ; rows++ {
		_, err := nextLIBSVMRow(lines, func(index int, _ string) error {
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

// nextLIBSVMRow passes each feature of the next row to visit, and returns its label, which may be absent.
func nextLIBSVMRow(lines *lineReader, visit func(index int, value string) error) (label string, err error) {
	var text string
	for text == "" {
		if text, err = lines.next(); err != nil {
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
			err = fmt.Errorf("%s is not index:value; the file is cut off, or not LIBSVM", quoted(field))
		case index >= maxChannels:
			err = fmt.Errorf("feature index %d is over the limit of %d", index, maxChannels-1)
		default:
			err = visit(int(index), value)
		}
		if err != nil {
			return "", fmt.Errorf("line %d: %w", lines.number, err)
		}
		first = false
	}
	return label, nil
}

func (d *libsvmDecoder) decode(b *Block, pick *selection) (int, error) {
	for row := range b.Rows {
		clear(d.row)
		label, err := nextLIBSVMRow(d.lines, d.setFeature)
		if errors.Is(err, io.EOF) {
			return row, nil
		} else if err != nil {
			return 0, err
		}
		d.row[0] = label
		for column, index := range pick.indices {
			cell := d.row[index]
			if cell == "" && index > 0 {
				cell = "0"
			}
			if err := (numberStyle{}).setCell(b, pick, row, column, cell); err != nil {
				return 0, fmt.Errorf("line %d: %w", d.lines.number, err)
			}
		}
	}
	return b.Rows, nil
}

func (d *libsvmDecoder) setFeature(index int, value string) error {
	channel := 1 + index - d.base
	if channel < 1 || channel > d.features {
		return fmt.Errorf("feature index %d is outside %d to %d; raise --width, or read a file without it", index, d.base, d.base+d.features-1)
	}
	if d.row[channel] != "" {
		return fmt.Errorf("feature %d appears twice; give each once", index)
	}
	d.row[channel] = value
	return nil
}
