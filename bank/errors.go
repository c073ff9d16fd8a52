package bank

import (
	"errors"
	"fmt"
	"os"
)

// ErrClosed is the error of a call on a closed bank.
var ErrClosed = errors.New("the bank is closed")

// SettingError is the error of a setting that is out of range, or does not go with the others.
type SettingError struct {
	// Field is the setting's name in Config, Settings or Runtime, such as "MinError".
	Field string
	// Value is the setting's value, or empty if any would be wrong.
	Value string
	// problem names a field as $Field.
	problem string
}

// Error names the settings as the fields that they are.
func (e *SettingError) Error() string {
	text := e.Describe(func(field string) string { return field })
	if e.Value == "" {
		return text
	}
	return "setting " + text
}

// Describe is Error for a program whose users know the settings by other names, such as flags.
func (e *SettingError) Describe(name func(field string) string) string {
	problem := os.Expand(e.problem, name)
	if e.Value == "" {
		return problem
	}
	return fmt.Sprintf("%s is %s; %s", name(e.Field), e.Value, problem)
}

// notOneOf is the error of a setting that is a name.
func notOneOf[T ~string](field string, value T, allowed []T) error {
	return &SettingError{field, fmt.Sprintf("%q", value), fmt.Sprintf("it must be one of %v", allowed)}
}

func outOfRange[T int | float64](field string, value, low, high T) error {
	return &SettingError{field, fmt.Sprint(value), fmt.Sprintf("it must be from %v to %v", low, high)}
}

func inRange(field string, value, low, high int) error {
	if value < low || value > high {
		return outOfRange(field, value, low, high)
	}
	return nil
}
