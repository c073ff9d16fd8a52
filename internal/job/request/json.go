package request

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rffbank/rffbank/internal/text/message"
)

// FromJSON returns a verb's request from its settings by key, such as {"lags": 4, "array": true, "season": [24, 168]}.
func FromJSON(verbName string, settings map[string]json.RawMessage) (*Request, error) {
	verb, err := VerbNamed(verbName)
	if err != nil {
		return nil, err
	}
	given := map[message.Field][]string{}
	for key, encoded := range settings {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber() // A seed has more digits than a float64.
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		if value != nil {
			given[message.Field(strings.ReplaceAll(key, "_", "-"))] = []string{textOf(value)}
		}
	}
	return New(verb, given)
}

// textOf returns a JSON value as a Value reads it.
func textOf(value any) string {
	items, isList := value.([]any)
	if !isList {
		return fmt.Sprint(value)
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return kong.JoinEscaped(texts, ',')
}
