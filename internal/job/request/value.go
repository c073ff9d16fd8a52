package request

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rffbank/rffbank/bank"
)

// A Value is what a setting takes, and the field that it goes to. Each function below makes one kind.
//
// In a Spec a zero means "not given", so a zero that was typed is refused, or becomes bank.Off or a pointer.
type Value struct {
	// Takes is what the help shows, such as N, CH or FILE. It is empty for a switch.
	Takes string
	// Python is the keyword's type.
	Python string

	set        func(text string) error
	requiredBy Verb
}

// required returns the value as one that some verbs cannot do without.
func (v Value) required(by Verb) Value {
	v.requiredBy = by
	return v
}

// once returns the value as one that refuses a second, different text, which a user might expect to add to the first.
func (v Value) once() Value {
	set, first := v.set, ""
	v.set = func(text string) error {
		if first = cmp.Or(first, text); first != text {
			return fmt.Errorf("got both %s and %s; it takes one value, so run the job once for each", first, text)
		}
		return set(text)
	}
	return v
}

// into makes a function that parses a text and stores it.
func into[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*field, err = parse(text)
		return err
	}
}

func toggle(field *bool) Value { return Value{Python: "bool", set: into(field, strconv.ParseBool)} }

func word[T ~string](takes string, field *T) Value {
	return Value{Takes: takes, Python: "str", set: into(field, func(text string) (T, error) { return T(text), nil })}
}

func path(takes string, field *string) Value {
	v := word(takes, field)
	v.Python = "Path"
	return v
}

// extra is the path of a further output, which Python may ask for in memory.
func extra(takes string, field *string) Value {
	v := word(takes, field)
	v.Python = "Path | bool"
	return v
}

func choice[T ~string](field *T, allowed ...T) Value {
	var quoted []string
	for _, name := range allowed {
		quoted = append(quoted, strconv.Quote(string(name)))
	}
	list := strings.Join(quoted, ", ")
	return Value{Takes: "NAME", Python: "Literal[" + list + "]", set: func(text string) error {
		if *field = T(text); !slices.Contains(allowed, *field) {
			return fmt.Errorf("got %q; it must be one of %s", text, list)
		}
		return nil
	}}
}

// list is channels (CH) or columns (COL), joined by commas. A repeated flag adds to it.
func list(takes string, field *string) Value {
	return Value{Takes: takes, Python: "Channels", set: func(text string) error {
		if *field != "" {
			*field += ","
		}
		*field += text
		return nil
	}}
}

// words are joined by commas, and \, is a comma within one. A repeated flag adds to them.
func words(takes string, field *[]string) Value {
	return Value{Takes: takes, Python: "Iterable[object]", set: func(text string) error {
		*field = append(*field, kong.SplitEscaped(text, ',')...)
		return nil
	}}
}

// indices are whole numbers from 0 up, joined by commas. A repeated flag adds to them.
func indices(field *[]int) Value {
	return Value{Takes: "N,N", Python: "int | Iterable[int]", set: func(text string) error {
		for _, item := range kong.SplitEscaped(text, ',') {
			index, err := parseWhole(item, 0)
			if err != nil {
				return err
			}
			*field = append(*field, index)
		}
		return nil
	}}
}

// whole is a whole number from the least up.
func whole(takes string, field *int, least int) Value {
	return Value{Takes: takes, Python: "int", set: into(field, func(text string) (int, error) { return parseWhole(text, least) })}
}

// wholeOrOff is a whole number, or 0 for none.
func wholeOrOff(takes string, field *int) Value {
	return Value{Takes: takes, Python: "int", set: into(field, func(text string) (int, error) {
		n, err := parseWhole(text, 0)
		return cmp.Or(n, bank.Off), err
	})}
}

// wholeOrZero is a whole number for which 0 is a value like any other.
func wholeOrZero[T int | uint64](takes string, field **T) Value {
	return Value{Takes: takes, Python: "int", set: into(field, func(text string) (*T, error) {
		n, err := strconv.ParseUint(text, 10, 64)
		if err != nil || T(n) < 0 {
			return nil, fmt.Errorf("got %q; it must be a whole number from 0 up", text)
		}
		return new(T(n)), nil
	})}
}

func parseWhole(text string, least int) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil && n == math.MaxInt32 {
		return 0, fmt.Errorf("got %q, which is too large", text)
	}
	if err != nil || int(n) < least {
		return 0, fmt.Errorf("got %q; it must be a whole number from %d up", text, least)
	}
	return int(n), nil
}

// positive is a number above 0.
func positive(takes string, field *float64) Value {
	return number(takes, field, math.NaN(), "a number above 0")
}

// positiveOrOff is a number above 0, or 0 for none.
func positiveOrOff(takes string, field *float64) Value {
	return number(takes, field, bank.Off, "a number above 0, or 0 for none")
}

// number is finite and not negative. A 0 is stored as zero, and refused if that is NaN.
func number(takes string, field *float64, zero float64, wanted string) Value {
	return Value{Takes: takes, Python: "float", set: func(text string) error {
		v, err := strconv.ParseFloat(text, 64)
		if *field = cmp.Or(v, zero); err != nil || v < 0 || math.IsInf(v, 0) || math.IsNaN(*field) {
			return fmt.Errorf("got %q; it must be %s", text, wanted)
		}
		return nil
	}}
}

func duration(field *time.Duration) Value {
	return Value{Takes: "DURATION", Python: "timedelta | float | str", set: into(field, time.ParseDuration)}
}

// periods are of a type that reads its own text, as bank.Periods does.
func periods(takes string, field encoding.TextUnmarshaler) Value {
	return Value{Takes: takes, Python: "int | Iterable[int] | str", set: func(text string) error { return field.UnmarshalText([]byte(text)) }}
}
