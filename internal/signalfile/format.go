package signalfile

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Format is a file format, spelled as its usual extension without the dot.
type Format string

// The formats. LIBSVM is only read.
const (
	NPY    Format = "npy"
	WAV    Format = "wav"
	EDF    Format = "edf"
	BDF    Format = "bdf"
	CSV    Format = "csv"
	TSV    Format = "tsv"
	Text   Format = "txt"
	LIBSVM Format = "libsvm"
	Raw    Format = "f32"
)

// standardStream is the path that stands for standard input or output.
const standardStream = "-"

const formatNames = "npy, wav, edf, bdf, csv, tsv, txt, dat, f32, libsvm and svm"

var formatByExtension = map[string]Format{
	"npy": NPY, "wav": WAV, "edf": EDF, "bdf": BDF, "csv": CSV, "tsv": TSV,
	"txt": Text, "dat": Text, "libsvm": LIBSVM, "svm": LIBSVM, "f32": Raw,
}

// FormatOf returns override if it is set, and otherwise the format of path's extension. "-" is Raw.
func FormatOf(path string, override Format) (Format, error) {
	name := string(override)
	if name == "" {
		if path == standardStream {
			return Raw, nil
		}
		name = filepath.Ext(path)
	}
	if format, ok := formatByExtension[strings.ToLower(strings.TrimPrefix(name, "."))]; ok {
		return format, nil
	}
	if override != "" {
		return "", fmt.Errorf("there is no format %q; the formats are %s", override, formatNames)
	}
	return "", fmt.Errorf("its extension names none of the formats %s; rename it, or give --format for an input "+
		"or --output-format for an output", formatNames)
}

func (f Format) isTable() bool { return f == CSV || f == TSV || f == Text }

// streams reports whether the format can pass through a pipe, having no sizes to check or patch.
func (f Format) streams() bool { return f == Raw || f == LIBSVM || f.isTable() }
