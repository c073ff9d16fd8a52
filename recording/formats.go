package recording

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/format/brainvision"
	"github.com/rffbank/rffbank/recording/internal/format/edf"
	"github.com/rffbank/rffbank/recording/internal/format/libsvm"
	"github.com/rffbank/rffbank/recording/internal/format/npy"
	"github.com/rffbank/rffbank/recording/internal/format/raw"
	"github.com/rffbank/rffbank/recording/internal/format/table"
	"github.com/rffbank/rffbank/recording/internal/format/wav"
)

// formats has a line for each folder of internal/format.
var formats = slices.Concat(
	[]format.Format{npy.Format},
	[]format.Format{wav.Format},
	edf.Formats,
	[]format.Format{brainvision.Format},
	table.Formats,
	parquetFormats,
	[]format.Format{libsvm.Format},
	raw.Formats,
)

// Format is a file format, spelled as an extension without the dot, such as "csv" or "csv.gz".
type Format = format.Name

// standardStream is the path that stands for standard input or output.
const standardStream = "-"

// complexExtensions are those of radio recordings, which any other format would misread.
var complexExtensions = []string{"cf32", "cf64", "fc32", "cs16", "sc16", "cs8", "cu8", "ci16", "c64", "cfile", "iq", "sigmf", "sigmf-data"}

// Files returns the files of the recording at path, which no output should overwrite: itself, and any that its format
// keeps beside or within it. The override is as Options.Format.
func Files(path string, override Format) []string {
	if f, ok := folderFormat(path); ok {
		return append([]string{path}, f.Companions(path)...)
	}
	if f, _, err := findFormat(path, override); err == nil && f.Companions != nil && path != standardStream {
		return append([]string{path}, f.Companions(path)...)
	}
	return []string{path}
}

// folderFormat returns the format of a folder whose own name, or that of a file within it, has a format's extension.
func folderFormat(path string) (_ format.Format, ok bool) {
	if stat, err := os.Stat(path); err != nil || !stat.IsDir() || path == standardStream {
		return format.Format{}, false
	}
	for _, f := range formats {
		isNamed := func(path string) bool {
			extension, _ := extensionOf(filepath.Clean(path))
			return slices.Contains(f.Extensions, extension)
		}
		if f.Folders && (isNamed(path) || slices.ContainsFunc(f.Companions(path), isNamed)) {
			return f, true
		}
	}
	return format.Format{}, false
}

// extensionOf returns a path's extension in lower case, and whether .gz follows it.
func extensionOf(path string) (extension string, gzipped bool) {
	path, gzipped = strings.CutSuffix(strings.ToLower(path), ".gz")
	return strings.TrimPrefix(filepath.Ext(path), "."), gzipped
}

func findFormat(path string, override Format) (f format.Format, gzipped bool, err error) {
	extension, gzipped := extensionOf(path)
	if override != "" {
		var toldSo bool
		extension, toldSo = extensionOf("." + string(override))
		gzipped = gzipped || toldSo
	} else if path == standardStream {
		extension = "f32"
	}
	var names []string
	for _, f := range formats {
		if !slices.Contains(f.Extensions, extension) {
			names = append(names, f.Extensions...)
			continue
		}
		if gzipped && !f.Streams {
			return f, false, fmt.Errorf("%s cannot be gzipped; only text and raw samples can", f.Name())
		}
		return f, gzipped, nil
	}
	switch {
	case slices.Contains(complexExtensions, extension):
		return f, false, fmt.Errorf("%s holds complex samples, which are not supported", extension)
	case override != "":
		return f, false, fmt.Errorf("there is no format %q; the formats are %s", override, strings.Join(names, ", "))
	}
	return f, false, message.Errorf("its extension names none of the formats %s; rename it, or give --format for an input "+
		"or --output-format for an output", strings.Join(names, ", "))
}
