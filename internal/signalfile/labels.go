package signalfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxCategories keeps memory constant when a measurement is mistaken for a label.
const maxCategories = 1000

// dictionary gives the labels of one channel codes in order of appearance.
type dictionary struct {
	channel string
	names   []string // only appended to, so a block may share it across goroutines
	codes   map[string]int
}

func newDictionary(channel string) *dictionary {
	return &dictionary{channel: channel, codes: map[string]int{}}
}

// code returns NaN for no label. Spellings of one number, such as 1, +1 and 1.0, are one class.
func (d *dictionary) code(label string) (float64, error) {
	if code, ok := d.codes[label]; ok {
		return float64(code), nil
	}
	switch label {
	case "", "?", "NA", "N/A", "#N/A", "NaN", "nan":
		return math.NaN(), nil
	}
	if len(d.codes) == maxCategories {
		return 0, fmt.Errorf("%s has over %d different labels (%s); choose the column that holds the classes",
			d.channel, maxCategories, abridge(d.names))
	}
	label = strings.Clone(label) // not the whole line that it is part of
	code := slices.IndexFunc(d.names, func(name string) bool { return sameNumber(name, label) })
	if code < 0 {
		code = len(d.names)
		d.names = append(d.names, label)
	}
	d.codes[label] = code
	return float64(code), nil
}

func sameNumber(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && x == y
}

// encodeNumericLabels replaces the label columns' values, read from a binary file, with codes.
func (s *selection) encodeNumericLabels(b *Block, stored sampleType) error {
	for column, labels := range s.labels {
		if labels == nil {
			continue
		}
		for row := range b.Rows {
			code, err := labels.code(stored.format(b.Value(row, column)))
			if err != nil {
				return err
			}
			b.set(row*b.Channels+column, code)
		}
	}
	return nil
}

func (s *selection) categories() [][]string {
	if s.labels == nil {
		return nil
	}
	categories := make([][]string, len(s.labels))
	for column, labels := range s.labels {
		if labels != nil {
			categories[column] = slices.Clip(labels.names)
		}
	}
	return categories
}
