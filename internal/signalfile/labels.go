package signalfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// maxSurveyed keeps memory constant when a measurement is mistaken for a label.
const maxSurveyed = 1000

// dictionary gives the labels of one channel their codes.
type dictionary struct {
	channel string
	classes []string
	codes   map[string]int
	// given is set if the classes came from the caller, and not from the file.
	given bool
	// limit is the most classes: two, except in a survey, which collects any others for the message.
	limit int
}

func newDictionary(channel string) *dictionary {
	return &dictionary{channel: channel, codes: map[string]int{}, limit: 2}
}

// code returns NaN for no label. Spellings of one number, such as 1, +1 and 1.0, are one class.
func (d *dictionary) code(label string) (float64, error) {
	if code, ok := d.codes[label]; ok {
		return float64(code), nil
	}
	// These two are gaps among numbers, and common names for a class.
	if isMissing(label) && label != "-" && label != "None" {
		return math.NaN(), nil
	}
	label = strings.Clone(label) // not the whole line that it is part of
	code := slices.IndexFunc(d.classes, func(class string) bool { return CompareLabels(class, label) == 0 })
	if code < 0 && d.given {
		return 0, fmt.Errorf("the label %s is neither %s nor %s, the classes of --classes or the checkpoint",
			quoted(label), quoted(d.classes[0]), quoted(d.classes[1]))
	} else if code < 0 {
		code, d.classes = len(d.classes), append(d.classes, label)
	}
	if len(d.classes) > d.limit {
		return 0, d.tooMany("at least ")
	}
	if len(d.codes) < maxSurveyed {
		d.codes[label] = code
	}
	return float64(code), nil
}

func (d *dictionary) tooMany(qualifier string) error {
	const shown = 20
	list := slices.SortedFunc(slices.Values(d.classes), CompareLabels)
	for i, class := range list {
		list[i] = quoted(class)
	}
	if len(list) > shown {
		list = append(list[:shown], "…")
	}
	return fmt.Errorf("%s has %s%d classes (%s), and a label column takes two; check --label, or give each class a yes/no column and list them all",
		quoted(d.channel), qualifier, len(d.classes), strings.Join(list, ", "))
}

// CompareLabels orders numbers by value, and then text by its bytes. It is 0 for labels of one class.
func CompareLabels(a, b string) int {
	x, aIsNumber := parsePlain(a)
	y, bIsNumber := parsePlain(b)
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Compare(x, y)
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	}
	return strings.Compare(appearance(a), appearance(b))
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
