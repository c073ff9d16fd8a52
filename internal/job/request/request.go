// Package request is what a front end asks for: a verb and its settings. table.go declares each setting once, and its
// flag, its keyword in Python, its key in the C interface, its checks and its line in the manual follow from that.
package request

//go:generate go run ./gen ../../..

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/text/message"
)

// Request is a Spec, with what the verbs that are no job take.
type Request struct {
	Verb Verb
	job.Spec

	// Rows is as in job.Head, and Effort as in tune.Options.
	Rows   int
	Effort float64
	// Checkpoints are the inputs of Export and Merge.
	Checkpoints []string

	noRepair bool
	given    map[message.Field][]string
}

// New returns a verb's request, from the texts that were given for each of its settings.
func New(verb Verb, given map[message.Field][]string) (*Request, error) {
	r := &Request{Verb: verb, given: given}
	r.Job = verb.Job()
	if verb == Demo {
		r.Report = demoReport
	}
	unused := maps.Clone(given)
	for _, s := range r.settings() {
		if s.IsRequired(verb) && strings.Join(given[s.Name], "") == "" {
			return nil, message.Errorf("%s needs %s", verb, s.Name)
		}
		for _, text := range given[s.Name] {
			if err := s.set(text); err != nil {
				return nil, message.Errorf("%s: %w", s.Name, err)
			}
		}
		delete(unused, s.Name)
	}
	if len(unused) > 0 {
		return nil, message.Errorf("%s takes no %s", verb, slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return r, r.complete()
}

// complete checks what no one setting can.
func (r *Request) complete() error {
	if r.noRepair {
		if r.Settings.Threshold != 0 {
			return message.Errorf("--threshold and --no-repair can't be used together")
		}
		r.Settings.Threshold = bank.Off
	}
	if r.Effort != 0 && (r.Effort < 0.01 || r.Effort > 1000) {
		return message.Errorf("--effort is %v; it must be from 0.01 to 1000", r.Effort)
	}
	return nil
}

// Blame has an error about a path or a channel list name the setting that gave it, unless it names some already.
func (r *Request) Blame(err error) error {
	if _, named := errors.AsType[*message.Error](err); named {
		return err
	}
	var value string
	if e, ok := errors.AsType[*message.ValueError](err); ok {
		value = e.Value
	} else if e, ok := errors.AsType[*atomicfile.Error](err); ok {
		value = e.Path
	} else if e, ok := errors.AsType[*fs.PathError](err); ok {
		value = e.Path
	}
	for _, s := range r.settings() {
		if value != "" && s.Name != "output" && slices.Contains(r.given[s.Name], value) {
			return message.Errorf("%s: %w", s.Name, err)
		}
	}
	return err
}

// A Setting is one thing that a request may say.
type Setting struct {
	Name message.Field
	Value
	Verbs Verb
	// Help is one line for people, with the default in brackets.
	Help  string
	Group Group
}

// A Group is some settings that the help lists together.
type Group struct{ Key, Title string }

// SettingsOf lists the settings of any of some verbs.
func SettingsOf(verbs Verb) []Setting { return (&Request{Verb: verbs}).settings() }

// IsRequired reports whether a verb cannot do without the setting.
func (s Setting) IsRequired(verb Verb) bool { return s.requiredBy&verb != 0 }

// ConcernsFiles reports whether the setting says only how the input is stored or where the output goes.
// Arrays in memory have no use for it.
func (s Setting) ConcernsFiles() bool { return s.Group == readGroup || s.Group == writeGroup }
