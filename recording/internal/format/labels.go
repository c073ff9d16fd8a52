package format

import (
	"math"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// maxSurveyed keeps memory constant when a measurement is mistaken for a label.
const maxSurveyed = 1000

// Labels gives the labels of one channel their codes.
type Labels struct {
	channel string
	classes []string
	codes   map[string]int
	// given is set if the classes came from the caller, and not from the file.
	given bool
	// limit is the most classes: two, except in a survey, which collects any others for the message.
	limit int
	// labelled counts the rows that have a label, and runs those whose class is not that of the one before.
	labelled, runs, last int
	// ones counts the second class in the window of longRun rows at hand, and pure the windows that are nearly all of each class.
	ones int
	pure [2]int
}

// NewLabels starts a survey of a channel's labels. The given classes are nil if the file is to show them.
func NewLabels(channel string, given []string) *Labels {
	return &Labels{channel: channel, classes: slices.Clone(given), codes: map[string]int{}, given: given != nil, limit: maxSurveyed}
}

// Classes returns the labels that the codes 0 and 1 stand for.
func (l *Labels) Classes() []string { return l.classes }

// Count takes the code of each row of a survey, in order.
func (l *Labels) Count(code float32) {
	if math.IsNaN(float64(code)) {
		return
	}
	if l.labelled == 0 || int(code) != l.last {
		l.runs++
	}
	l.labelled, l.last, l.ones = l.labelled+1, int(code), l.ones+min(int(code), 1)
	if l.labelled%longRun == 0 {
		if few := min(l.ones, longRun-l.ones); 20*few <= longRun {
			l.pure[2*l.ones/(longRun+1)]++
		}
		l.ones = 0
	}
}

// longRun is half the memory of a filter that forgets as usual.
const longRun = 500

// Sorted reports whether most rows come in runs of a class so long that a filter forgets the other, stray labels aside.
func (l *Labels) Sorted() bool {
	return l.runs > 1 && l.labelled > longRun*l.runs || min(l.pure[0], l.pure[1]) > 0 && 2*longRun*(l.pure[0]+l.pure[1]) > l.labelled
}

// Code returns NaN for no label. Spellings of one number, such as 1, +1 and 1.0, are one class.
func (l *Labels) Code(label string) (float64, error) {
	if code, ok := l.codes[label]; ok {
		return float64(code), nil
	}
	// These two are gaps among numbers, and common names for a class.
	if cell.IsMissing(label) && label != "-" && label != "None" {
		return math.NaN(), nil
	}
	label = strings.Clone(label) // not the whole line that it is part of
	code := slices.IndexFunc(l.classes, func(class string) bool { return cell.CompareLabels(class, label) == 0 })
	if code < 0 && l.given {
		return 0, message.Errorf("the label %s is neither %s nor %s, the classes of --classes or the checkpoint",
			phrase.Quote(label), phrase.Quote(l.classes[0]), phrase.Quote(l.classes[1]))
	} else if code < 0 {
		code, l.classes = len(l.classes), append(l.classes, label)
	}
	if len(l.classes) > l.limit {
		return 0, l.tooMany("at least ")
	}
	if len(l.codes) < maxSurveyed {
		l.codes[label] = code
	}
	return float64(code), nil
}

func (l *Labels) tooMany(qualifier string) error {
	const shown = 20
	list := slices.SortedFunc(slices.Values(l.classes), cell.CompareLabels)
	for i, class := range list {
		list[i] = phrase.Quote(class)
	}
	if len(list) > shown {
		list = append(list[:shown], "…")
	}
	return message.Errorf("%s has %s%d classes (%s), and a label column takes two; check --label, or give each class a yes/no column and list them all",
		phrase.Quote(l.channel), qualifier, len(l.classes), strings.Join(list, ", "))
}

// Settle ends a survey, which saw all of the input or not, and puts the classes in order.
func (l *Labels) Settle(sawAll bool) error {
	switch n := len(l.classes); {
	case n > 2 && sawAll:
		return l.tooMany("")
	case n > 2:
		return l.tooMany("at least ")
	case n == 1:
		return message.Errorf("%s shows only the class %s; name both with --classes", phrase.Quote(l.channel), phrase.Quote(l.classes[0]))
	case n == 0:
		return message.Errorf("%s shows no label to learn from; check --label, or give a trained checkpoint with --state", phrase.Quote(l.channel))
	case !l.given:
		slices.SortFunc(l.classes, cell.CompareLabels)
	}
	clear(l.codes)
	l.limit = 2
	return nil
}
