package request

import (
	"fmt"
	"strings"

	"github.com/rffbank/rffbank/bank"
)

// A Verb is one thing that can be asked for. Each is a bit, so that | makes a set of them.
type Verb uint

// The verbs, in the order of the help.
const (
	Demo Verb = 1 << iota
	Predict
	Clean
	Cancel
	Identify
	Classify
	TunePredict
	TuneClean
	TuneCancel
	TuneIdentify
	TuneClassify
	Info
	Convert
	Export
	Merge
)

// Sets of verbs.
const (
	Jobs  = Predict | Clean | Cancel | Identify | Classify
	Tunes = TunePredict | TuneClean | TuneCancel | TuneIdentify | TuneClassify
	All   = Demo | Jobs | Tunes | Info | Convert | Export | Merge
)

var verbs = map[Verb]struct{ name, help string }{
	Demo:         {"demo", "Damage some generated signals, repair and predict them, and write a report."},
	Predict:      {"predict", "Predict each channel from its own past."},
	Clean:        {"clean", "Replace impulses and fill gaps, leaving all else untouched."},
	Cancel:       {"cancel", "Take from each channel what the reference channels explain."},
	Identify:     {"identify", "Learn how target channels follow from input channels."},
	Classify:     {"classify", "Learn to tell two classes of rows apart."},
	TunePredict:  {"tune predict", "Find each channel's best --settings for predict."},
	TuneClean:    {"tune clean", "Find each channel's best --settings for clean."},
	TuneCancel:   {"tune cancel", "Find each channel's best --settings for cancel."},
	TuneIdentify: {"tune identify", "Find each channel's best --settings for identify."},
	TuneClassify: {"tune classify", "Find each label column's best --settings for classify."},
	Info:         {"info", "Say what a file holds."},
	Convert:      {"convert", "Write the same samples in another format."},
	Export:       {"export", "Write a checkpoint's trained models as JSON, for use in other programs."},
	Merge:        {"merge", "Join checkpoints of different channels into one."},
}

// VerbNamed finds a verb such as "clean" or "tune clean".
func VerbNamed(name string) (Verb, error) {
	for _, verb := range All.List() {
		if verb.String() == name {
			return verb, nil
		}
	}
	return 0, fmt.Errorf("the verb is %q; it must be one of %v", name, All)
}

// List returns the verbs of a set.
func (v Verb) List() (list []Verb) {
	for verb := Verb(1); verb <= v; verb <<= 1 {
		if verb.Is(v) {
			list = append(list, verb)
		}
	}
	return list
}

// Is reports whether the verb is in a set.
func (v Verb) Is(set Verb) bool { return v&set != 0 }

// String joins the names of a set with commas.
func (v Verb) String() string {
	var names []string
	for _, verb := range v.List() {
		names = append(names, verbs[verb].name)
	}
	return strings.Join(names, ", ")
}

// Help says in one line what the verb does.
func (v Verb) Help() string { return verbs[v].help }

// Job returns the job that the verb runs or tunes, if any.
func (v Verb) Job() bank.Job {
	if !v.Is(Jobs | Tunes) {
		return ""
	}
	return bank.Job(strings.TrimPrefix(v.String(), "tune "))
}
