package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/tune"
)

const (
	settingsFormat  = "rffbank settings"
	settingsVersion = 1
)

// settingsFile is what tune writes and --settings reads. docs/settings.md promises its keys.
type settingsFile struct {
	settingsHeader
	Channels []channelSettings `json:"channels"`
}

// settingsVersioning is the part of a settings file that no version may change.
type settingsVersioning struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type settingsHeader struct {
	settingsVersioning
	Job        string   `json:"job"`
	Inputs     []string `json:"inputs,omitempty"`
	Horizon    int      `json:"horizon,omitempty"`
	Delay      int      `json:"delay,omitempty"`
	Textbook   bool     `json:"textbook,omitempty"`
	FixedScale bool     `json:"fixed_scale,omitempty"`
}

// newSettingsFile takes the names of c's channels, and a choice for each of its filters.
func newSettingsFile(c bank.Config, names []string, choices []tune.Choice) *settingsFile {
	file := &settingsFile{settingsHeader: settingsHeader{
		settingsVersioning: settingsVersioning{settingsFormat, settingsVersion},
		Job:                command(c), Inputs: pick(names, c.Filters[0].Inputs),
		Horizon: c.Horizon, Delay: c.Delay, Textbook: c.Textbook, FixedScale: c.FixedScale,
	}}
	for i, choice := range choices {
		channel := channelSettings{Name: names[c.Filters[i].Target], Settings: choice.Settings}
		if choice.Tuned {
			// Adding 0 turns −0 into 0.
			channel.Gain = new(math.Round(100*choice.Gain)/100 + 0)
		}
		file.Channels = append(file.Channels, channel)
	}
	return file
}

// marshal gives each channel one line, so that the file can be searched and compared by line.
func (f *settingsFile) marshal() ([]byte, error) {
	header, err := json.MarshalIndent(f.settingsHeader, "", "  ")
	if err != nil {
		return nil, err
	}
	lines := make([]string, len(f.Channels))
	for i, channel := range f.Channels {
		// Strings hold no raw line breaks, so these are only the ones between keys.
		line, err := json.MarshalIndent(channel, "", "")
		if err != nil {
			return nil, err
		}
		lines[i] = strings.NewReplacer(",\n", ", ", "\n", "").Replace(string(line))
	}
	return fmt.Appendf(bytes.TrimSuffix(header, []byte("\n}")), ",\n  \"channels\": [\n    %s\n  ]\n}\n", strings.Join(lines, ",\n    ")), nil
}

func readSettingsFile(path string) (*settingsFile, error) {
	file, err := os.Open(path)
	if err != nil {
		// The caller names the file.
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return parseSettings(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
}

func parseSettings(r io.Reader) (*settingsFile, error) {
	// Decoding as it reads refuses a recording that was given by mistake at its first bytes.
	var text bytes.Buffer
	var versioning settingsVersioning
	decoder := json.NewDecoder(io.TeeReader(r, &text))
	if err := decoder.Decode(&versioning); err != nil {
		return nil, explainJSON(err, text.Bytes())
	}
	switch _, err := decoder.Token(); {
	case versioning.Format != settingsFormat:
		return nil, fmt.Errorf(`it lacks "format": %q, so rffbank tune did not write it`, settingsFormat)
	case versioning.Version > settingsVersion:
		return nil, fmt.Errorf("it is version %d, and this rffbank reads version %d; use a newer rffbank, or run tune again", versioning.Version, settingsVersion)
	case versioning.Version < 1:
		return nil, fmt.Errorf(`its "version" is missing or below 1; this rffbank reads version %d`, settingsVersion)
	case !errors.Is(err, io.EOF):
		return nil, errors.New("something follows its closing brace")
	}

	var raw struct {
		settingsHeader
		Channels []json.RawMessage `json:"channels"`
	}
	if err := strictly(text.Bytes()).Decode(&raw); err != nil {
		return nil, explainJSON(err, text.Bytes())
	}
	file := &settingsFile{raw.settingsHeader, make([]channelSettings, len(raw.Channels))}
	for i, entry := range raw.Channels {
		if err := file.Channels[i].decode(entry); err != nil {
			return nil, fmt.Errorf("entry %d of its channels (%q): %w", i+1, file.Channels[i].Name, err)
		}
	}
	return file, nil
}

func strictly(text []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder
}

// explainJSON rewords an error of encoding/json, which names Go types and no lines.
func explainJSON(err error, text []byte) error {
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:min(syntax.Offset, int64(len(text)))], []byte("\n"))
		return fmt.Errorf("line %d is not JSON: %w", line, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field == "" {
		return fmt.Errorf("it is a JSON %s, not an object", wrong.Value)
	} else if ok {
		return fmt.Errorf("the key %q cannot hold a JSON %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], wrong.Value)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is empty or cut off")
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return fmt.Errorf("the key %s is unknown; docs/settings.md lists the keys", key)
	}
	return err
}
