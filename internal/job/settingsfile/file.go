// Package settingsfile reads and writes the file that holds each channel's settings.
package settingsfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/tune"
)

const (
	formatName = "rffbank settings"
	version    = 2
)

// File is what tune writes and --settings reads. docs/settings.md promises its keys.
type File struct {
	header
	Channels []Channel `json:"channels"`
}

// versioning is the part of a settings file that no version may change.
type versioning struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type header struct {
	versioning
	Job        string   `json:"job"`
	Inputs     []string `json:"inputs,omitempty"`
	Horizon    int      `json:"horizon,omitempty"`
	Delay      int      `json:"delay,omitempty"`
	Textbook   bool     `json:"textbook,omitempty"`
	FixedScale bool     `json:"fixed_scale,omitempty"`
}

// New takes the names of c's channels, and a choice for each of its filters.
func New(job string, c bank.Config, names []string, choices []tune.Choice) *File {
	file := &File{header: header{
		versioning: versioning{formatName, version},
		Job:        job, Inputs: pick.At(names, c.Filters[0].Inputs),
		Horizon: c.Horizon, Delay: c.Delay, Textbook: c.Textbook, FixedScale: c.FixedScale,
	}}
	for i, choice := range choices {
		channel := Channel{Name: names[c.Filters[i].Target], Settings: choice.Settings}
		if choice.Tuned {
			// Adding 0 turns −0 into 0.
			channel.Gain = new(math.Round(100*choice.Gain)/100 + 0)
		}
		file.Channels = append(file.Channels, channel)
	}
	return file
}

// Marshal gives each channel one line, so that the file can be searched and compared by line.
func (f *File) Marshal() ([]byte, error) {
	head, err := json.MarshalIndent(f.header, "", "  ")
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
	return fmt.Appendf(bytes.TrimSuffix(head, []byte("\n}")), ",\n  \"channels\": [\n    %s\n  ]\n}\n", strings.Join(lines, ",\n    ")), nil
}

func read(files *memory.Arrays, path string) (*File, error) {
	file, err := files.Open(path)
	if err != nil {
		// The caller names the file.
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return parse(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
}

func parse(r io.Reader) (*File, error) {
	// Decoding as it reads refuses a recording that was given by mistake at its first bytes.
	var text bytes.Buffer
	var v versioning
	decoder := json.NewDecoder(io.TeeReader(r, &text))
	if err := decoder.Decode(&v); err != nil {
		return nil, explainJSON(err, text.Bytes())
	}
	switch _, err := decoder.Token(); {
	case v.Format != formatName:
		return nil, fmt.Errorf(`it lacks "format": %q, so rffbank tune did not write it`, formatName)
	case v.Version > version:
		return nil, fmt.Errorf("it is version %d, and this rffbank reads versions up to %d; use a newer rffbank, or run tune again", v.Version, version)
	case v.Version < 1:
		return nil, fmt.Errorf(`its "version" is missing or below 1; this rffbank reads versions up to %d`, version)
	case !errors.Is(err, io.EOF):
		return nil, errors.New("something follows its closing brace")
	}

	var raw struct {
		header
		Channels []json.RawMessage `json:"channels"`
	}
	if err := strictly(text.Bytes()).Decode(&raw); err != nil {
		return nil, explainJSON(err, text.Bytes())
	}
	file := &File{raw.header, make([]Channel, len(raw.Channels))}
	for i, entry := range raw.Channels {
		if err := file.Channels[i].decode(entry); err != nil {
			return nil, fmt.Errorf("entry %d of its channels (%q): %w", i+1, file.Channels[i].Name, err)
		}
		// Version 1 knew only plain filters.
		file.Channels[i].Plain = file.Channels[i].Plain || v.Version == 1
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
