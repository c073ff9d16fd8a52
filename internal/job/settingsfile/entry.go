package settingsfile

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/setting"
)

// Channel is one channel of a settings file.
type Channel struct {
	Name string
	bank.Settings
	// Gain is only for people to read. It is nil for a channel that could not be tuned.
	Gain *float64
}

// entryType is Channel as JSON has it: flat, and with "off" for bank.Off.
var entryType = func() reflect.Type {
	fields := []reflect.StructField{{Name: "Name", Type: reflect.TypeFor[string](), Tag: `json:"name"`}}
	for _, s := range settings {
		field := reflect.StructField{Name: s.Name, Type: s.Type, Tag: s.Tag}
		if s.MayBeOff {
			field.Type = reflect.TypeFor[mayBeOff]()
		}
		fields = append(fields, field)
	}
	return reflect.StructOf(append(fields, reflect.StructField{Name: "Gain", Type: reflect.TypeFor[*float64](), Tag: `json:"gain_db,omitempty"`}))
}()

// MarshalJSON writes the entry on one level, with its settings beside its name.
func (c Channel) MarshalJSON() ([]byte, error) {
	entry := reflect.New(entryType).Elem()
	copyEntry(entry, reflect.ValueOf(c))
	return json.Marshal(entry.Interface())
}

// decode keeps what it could read even after an error, so that the error can name the channel.
func (c *Channel) decode(text []byte) error {
	entry := reflect.New(entryType)
	err := strictly(text).Decode(entry.Interface())
	copyEntry(reflect.ValueOf(c).Elem(), entry.Elem())
	return explainJSON(err, text)
}

// copyEntry copies between a Channel and an entryType, either way.
func copyEntry(to, from reflect.Value) {
	for field := range entryType.Fields() {
		target := to.FieldByName(field.Name)
		target.Set(from.FieldByName(field.Name).Convert(target.Type()))
	}
}

// mayBeOff is a positive number or "off". As on the command line, 0 is read as off too.
type mayBeOff float64

func (v mayBeOff) MarshalJSON() ([]byte, error) {
	if v == bank.Off {
		return json.Marshal("off")
	}
	return json.Marshal(float64(v))
}

func (v *mayBeOff) UnmarshalJSON(text []byte) error {
	var number float64
	if string(text) != `"off"` && (string(text) == "null" || json.Unmarshal(text, &number) != nil || number < 0) {
		return fmt.Errorf(`%s is neither a number above 0 nor "off"`, text)
	}
	*v = mayBeOff(number)
	if number == 0 {
		*v = bank.Off
	}
	return nil
}

// settings is the table of the bank's settings, each of which is a key of an entry.
var settings = setting.TableOf[bank.Settings]()
