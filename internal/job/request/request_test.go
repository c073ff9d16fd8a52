package request

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/text/message"
)

func fromJSON(t *testing.T, verb, text string) (*Request, error) {
	var settings map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(text), &settings))
	return FromJSON(verb, settings)
}

func TestFlagsAndKeysFillTheSameSpec(t *testing.T) {
	line := `classify in -o out --label a --label b --classes x\,y,z --seed 18446744073709551615 --ridge 0 --calibrate 0 --no-repair --devices 0,1`
	flags, _, err := Parse(strings.Fields(line), "", io.Discard)
	require.NoError(t, err)
	keys, err := fromJSON(t, "classify", `{"output": "out", "label": "a,b", "classes": ["x,y", "z"], "seed": 18446744073709551615,
		"ridge": 0, "calibrate": 0, "no_repair": true, "devices": [0, 1], "lags": null}`)
	require.NoError(t, err)

	keys.Input = "in"
	assert.Equal(t, flags.Spec, keys.Spec)
	assert.Equal(t, []string{"x,y", "z"}, keys.Classes)
	assert.Equal(t, bank.Settings{Ridge: bank.Off, Threshold: bank.Off}, keys.Settings)
	assert.Equal(t, uint64(1<<64-1), *keys.Seed)
}

func TestARefusalNamesItsSetting(t *testing.T) {
	for settings, says := range map[string]string{
		`{}`:                                    "clean needs `output`",
		`{"output": "o", "horizon": 2}`:         "clean takes no `horizon`",
		`{"output": "o", "lags": 0}`:            "`lags`: got \"0\"; it must be a whole number from 1 up",
		`{"output": "o", "sample_rate": "nan"}`: "`sample_rate`: got \"nan\"",
		`{"output": "o", "threshold": 3, "no_repair": true}`: "`threshold` and `no_repair`",
	} {
		_, err := fromJSON(t, "clean", settings)
		require.Error(t, err, settings)
		assert.Contains(t, message.Keywords.Explain(err), says)
	}
}

func TestNoVerbHasASettingTwice(t *testing.T) {
	for _, verb := range All.List() {
		seen := map[message.Field]bool{}
		for _, s := range SettingsOf(verb) {
			assert.False(t, seen[s.Name], "%v has %v twice", verb, s.Name)
			seen[s.Name] = true
		}
	}
}
