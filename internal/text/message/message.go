// Package message makes errors and notes that name settings, which each front end spells in its own way.
//
// A message keeps its format apart from its arguments. A flag in the format, such as --sample-rate, is a field of the
// request. An argument is the user's own text and is never respelled, unless it is a [Field] or another message.
package message

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// A Field is a setting, by its flag's name without the dashes, such as "sample-rate".
type Field string

// FieldOf returns the field that a Go struct calls by a name: min-error for MinError.
func FieldOf(name string) Field {
	var field strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			field.WriteByte('-')
		}
		field.WriteRune(unicode.ToLower(r))
	}
	return Field(field.String())
}

// Key returns the field's name in JSON and in Python: sample_rate.
func (f Field) Key() string { return strings.ReplaceAll(string(f), "-", "_") }

// String returns the field's flag.
func (f Field) String() string { return "--" + string(f) }

// Error is an error that names fields.
type Error struct {
	format string
	args   []any
	// inFlags is what fmt.Errorf makes of them.
	inFlags error
}

// Errorf is fmt.Errorf for a message that names fields.
func Errorf(format string, args ...any) error {
	return &Error{format, args, fmt.Errorf(format, args...)}
}

// Error names the fields as flags.
func (e *Error) Error() string { return e.inFlags.Error() }

// Unwrap leads to the arguments that the format wraps with %w.
func (e *Error) Unwrap() error { return e.inFlags }

// A Spelling is how a front end names fields.
type Spelling int

const (
	// Flags is the command's: --sample-rate.
	Flags Spelling = iota
	// Keywords is Python's: `sample_rate`.
	Keywords
)

// Field spells one field.
func (s Spelling) Field(f Field) string {
	if s == Keywords {
		return "`" + f.Key() + "`"
	}
	return f.String()
}

var flagPattern = regexp.MustCompile(`--[a-z]+(-[a-z]+)*`)

// Literal spells the fields of a text that the program itself holds, such as a format or a line of help.
func (s Spelling) Literal(text string) string {
	return flagPattern.ReplaceAllStringFunc(text, func(flag string) string { return s.Field(Field(flag[len("--"):])) })
}

// Sprintf is fmt.Sprintf for a note or a warning that names fields.
func (s Spelling) Sprintf(format string, args ...any) string {
	spelled := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Field:
			spelled[i] = s.Field(arg)
		case error:
			spelled[i] = errors.New(s.Explain(arg))
		default:
			spelled[i] = arg
		}
	}
	return fmt.Errorf(s.Literal(format), spelled...).Error() // Only Errorf takes %w.
}

// describer is an error that names the fields of a Go struct, as bank.SettingError does.
type describer interface {
	Describe(name func(field string) string) string
}

// Explain returns an error's text, with its fields spelled, and those of the errors that it wraps.
func (s Spelling) Explain(err error) string {
	switch e := err.(type) { //nolint:errorlint // Each link of the chain is spelled in its turn.
	case *Error:
		return s.Sprintf(e.format, e.args...)
	case describer:
		return e.Describe(func(name string) string { return s.Field(FieldOf(name)) })
	case interface{ Unwrap() error }:
		return s.explainAround(err.Error(), e.Unwrap())
	case interface{ Unwrap() []error }:
		return s.explainAround(err.Error(), e.Unwrap()...)
	}
	return err.Error()
}

// explainAround serves a wrapper that names no field, such as fs.PathError. It keeps the wrapper's own words, which
// lead up to its causes, and has each cause spell itself.
func (s Spelling) explainAround(text string, causes ...error) string {
	spelled := ""
	for i := len(causes) - 1; i >= 0 && causes[i] != nil; i-- {
		cause := causes[i].Error()
		if at := strings.LastIndex(text, cause); at >= 0 {
			text, spelled = text[:at], s.Explain(causes[i])+text[at+len(cause):]+spelled
		}
	}
	return text + spelled
}

// ValueError is about a text that the user gave, such as a channel list, from code that cannot tell for which field.
// A front end can.
type ValueError struct {
	Value string
	Err   error
}

func (e *ValueError) Error() string { return e.Err.Error() }

func (e *ValueError) Unwrap() error { return e.Err }
