// Package setting reads a table of settings from the struct that declares them, so that each is declared once.
// Its flag, JSON key, range and errors follow from the field's name, type and tags:
//
//	json:"min_error,omitempty"   the key
//	range:"0,1e6"                the least and greatest value, for a number that has fixed ones
//	off:"yes"                    it may be Off
//	help:"…"                     one line for people
//
// A zero field is one that was not given.
package setting

import (
	"fmt"
	"math"
	"reflect"
)

// Off turns off a setting whose zero value selects a default.
const Off = -1

// Setting is one field of S.
type Setting[S comparable] struct {
	reflect.StructField
	Low, High float64
	MayBeOff  bool
}

// Table lists the fields of S in order.
type Table[S comparable] []Setting[S]

// TableOf reads the table of a struct. It panics on a malformed tag.
func TableOf[S comparable]() Table[S] {
	var table Table[S]
	for field := range reflect.TypeFor[S]().Fields() {
		s := Setting[S]{StructField: field, Low: math.Inf(-1), High: math.Inf(1), MayBeOff: field.Tag.Get("off") != ""}
		if bounds, ok := field.Tag.Lookup("range"); ok {
			if _, err := fmt.Sscanf(bounds, "%g,%g", &s.Low, &s.High); err != nil {
				panic(fmt.Sprintf("the range of %s: %v", field.Name, err))
			}
		}
		table = append(table, s)
	}
	return table
}

// Or fills the zero fields of s from the first fallback that has them.
func (t Table[S]) Or(s S, fallbacks ...S) S {
	for i := range fallbacks {
		for _, field := range t {
			if to := field.In(&s); to.IsZero() {
				to.Set(field.In(&fallbacks[i]))
			}
		}
	}
	return s
}

// In returns the setting's field of a struct.
func (s Setting[S]) In(all *S) reflect.Value {
	return reflect.ValueOf(all).Elem().FieldByIndex(s.Index)
}

func (s Setting[S]) isOff(v reflect.Value) bool { return s.MayBeOff && v.Float() == Off }

// Allows reports whether the setting's value in a struct is zero, Off where it may be, or within its range.
func (s Setting[S]) Allows(all *S) bool {
	v := s.In(all)
	if v.IsZero() || !v.CanConvert(reflect.TypeFor[float64]()) || s.isOff(v) {
		return true
	}
	number := v.Convert(reflect.TypeFor[float64]()).Float()
	return number >= s.Low && number <= s.High
}

// Spell returns the setting's value in a struct, for people to read. One that was not given is "0".
func (s Setting[S]) Spell(all *S) string {
	if s.isOff(s.In(all)) {
		return "off"
	}
	switch v := s.In(all); {
	case v.Kind() == reflect.Bool:
		return map[bool]string{true: "yes", false: "0"}[v.Bool()]
	case v.Kind() == reflect.Array && v.IsZero():
		return "0"
	}
	return fmt.Sprint(s.In(all))
}
