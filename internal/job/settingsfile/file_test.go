package settingsfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/rffbank/rffbank/bank"
)

// settingsFixture is a version 1 file, which every later rffbank must read.
func settingsFixture(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/settings-v1.json")
	require.NoError(t, err)
	// Git may check it out with CRLF.
	return strings.ReplaceAll(string(text), "\r", "")
}

// applySettingsText applies a file to a job that has the fixture's channels in another order.
func applySettingsText(t *testing.T, text string, o bank.Settings, given Given) (bank.Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	c := bank.Config{Channels: 5, Names: []string{"y", "x", "drive", "x", `Größe, "µ"`}, Job: bank.Predict, Settings: o}
	for _, target := range []int{0, 1, 3, 4} {
		c.Filters = append(c.Filters, bank.Filter{Target: target, Inputs: []int{2}})
	}
	err := Apply(nil, path, "identify", &c, given)
	return c, err
}

func TestSettingsVersion1AsEditorsSaveIt(t *testing.T) {
	text := settingsFixture(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for name, variant := range map[string]string{
		"as written": text, "byte-order mark": "\uFEFF" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16": utf16, "one line": strings.ReplaceAll(text, "\n", ""), "zero for off": strings.ReplaceAll(text, `"off"`, "0"),
	} {
		t.Run(name, func(t *testing.T) {
			c, err := applySettingsText(t, variant, bank.Settings{}, Given{})
			require.NoError(t, err)
			assert.Equal(t, 2, c.Delay)
			assert.True(t, c.FixedScale)
			for i, want := range []bank.Settings{
				{Algorithm: bank.KRMC, Features: 500, Lags: 8, Bandwidth: 2, Gamma: 1, Ridge: 0.1, Threshold: 6, Spacing: 0.5, MinError: bank.Off},
				{Algorithm: bank.RFFCCG, Features: 128, Lags: 4, Bandwidth: 1.4, Forget: 0.99, Gamma: 1, Ridge: 0.001, Threshold: bank.Off, Seed: 3},
				{Algorithm: bank.RFFKLMS, Features: 64, Lags: 8, Bandwidth: 2.83, Rate: 0.2, Threshold: 6},
				{Algorithm: bank.Linear, Lags: 12, Forget: 0.999, Gamma: 0.3, Ridge: bank.Off, Threshold: 6},
			} {
				want.Plain = true
				assert.Equal(t, want, c.Filters[i].Settings)
			}
		})
	}
}

func TestSettingsVersion2IsReadAndWrittenAsItIs(t *testing.T) {
	const path = "testdata/settings-v2.json"
	file, err := read(nil, path)
	require.NoError(t, err)
	assert.True(t, file.Channels[0].Plain)
	assert.Equal(t, bank.Settings{Algorithm: bank.RFFCCG}, file.Channels[2].Settings)
	assert.Equal(t, bank.Settings{Algorithm: bank.RFFCCG, Season: bank.Periods{24, 168}, Feedback: 2, Widening: bank.Off}, file.Channels[4].Settings)
	text, err := file.Marshal()
	require.NoError(t, err)
	fixture, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, strings.ReplaceAll(string(fixture), "\r", ""), string(text))
}

func TestFlagsOverrideTheSettingsFile(t *testing.T) {
	c, err := applySettingsText(t, settingsFixture(t), bank.Settings{Lags: 3, Threshold: 9}, Given{Seed: true, Delay: true})
	require.NoError(t, err)
	assert.Zero(t, c.Delay)
	assert.Equal(t, bank.Settings{Algorithm: bank.RFFCCG, Features: 128, Lags: 3, Bandwidth: 1.4, Forget: 0.99, Gamma: 1, Ridge: 0.001, Threshold: 9, Plain: true},
		c.Filters[1].Settings)
}

func TestBadSettingsFilesAreExplained(t *testing.T) {
	text := settingsFixture(t)
	for _, c := range []struct{ old, edit, want string }{
		{`"version": 1,`, `"version": 3, "channels": 7, "new": 1,`, "it is version 3, and this rffbank reads versions up to 2"},
		{`"version": 1,`, ``, `"version" is missing`},
		{`rffbank settings`, `other`, "rffbank tune did not write it"},
		{`"identify"`, `"cancel"`, `it is for "cancel", not identify`},
		{`"drive"`, `"other"`, `filters that read "other", not "drive"`},
		{`"name": "y"`, `"name": "z"`, `it has nothing for "y"`},
		{`"channels": [`, `"channels": [{"name": "y"},`, `more entries named "y"`},
		{`"delay"`, `"dealy"`, `the key "dealy" is unknown`},
		{`"spacing"`, `"spaceing"`, `entry 4 of its channels ("y"): the key "spaceing" is unknown`},
		{`"lags": 4`, `"lags": "4"`, `the key "lags" cannot hold a JSON string`},
		{`"ridge": 0.001`, `"ridge": -2`, `-2 is neither a number above 0 nor "off"`},
		{`"forget": 0.99,`, `"forget": 99,`, `for "x", setting Forget is 99; it must be from 0.5 to 1`},
		{`"linear"`, `"lineer"`, `setting Algorithm is "lineer"`},
		{`"gamma": 0.3`, `"gamma": 0,3`, "line 12 is not JSON"},
		{"  ]\n}", "", "empty or cut off"},
		{"  ]\n}", "]}{}", "something follows its closing brace"},
		{text, "", "empty or cut off"},
		{text, "[]", "it is a JSON array, not an object"},
		{text, "\x93NUMPY", "line 1 is not JSON"},
	} {
		require.Contains(t, text, c.old)
		_, err := applySettingsText(t, strings.Replace(text, c.old, c.edit, 1), bank.Settings{}, Given{})
		assert.ErrorContains(t, err, c.want)
		assert.ErrorContains(t, err, "s.json: ")
	}
}

func FuzzSettingsFile(f *testing.F) {
	text, err := os.ReadFile("testdata/settings-v1.json")
	require.NoError(f, err)
	f.Add(string(text))
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parse(strings.NewReader(text))
		if err != nil {
			return
		}
		written, err := file.Marshal()
		require.NoError(t, err)
		again, err := parse(strings.NewReader(string(written)))
		require.NoError(t, err)
		assert.Equal(t, file.Channels, again.Channels)
	})
}
