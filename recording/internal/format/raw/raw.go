// Package raw reads and writes bare binary samples, row by row, whose type and width the user states.
package raw

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/rows"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Formats are raw, whose type is an option, and a format for each common type.
var Formats = []format.Format{
	{
		Extensions: []string{"raw", "bin"}, Open: open, Create: create, Streams: true,
		Companions: func(path string) []string { return []string{metaPath(path)} },
	},
	typed("f32"), typed("f64"), typed("i8"), typed("i16"), typed("i32"), typed("u8"), typed("u16"), typed("u32"),
}

func typed(extension string) format.Format {
	return format.Format{Extensions: []string{extension}, Open: open, Create: create, Streams: true}
}

var typeName = regexp.MustCompile(`^(?:(i|int|u|uint)(8|16|24|32|64)|(f|float)(16|32|64))(le|be)?$`)

// parseType reads a name such as int16, i16 or float32be.
func parseType(name string) (sample.Type, error) {
	name = strings.ToLower(name)
	parts := typeName.FindStringSubmatch(name)
	if parts == nil && strings.HasPrefix(name, "c") {
		return sample.Type{}, message.Errorf("--sample-type is %q, and complex samples are not supported", name)
	}
	if parts == nil {
		return sample.Type{}, message.Errorf("--sample-type is %q; it must be a type such as int16, uint16, int24 or float32, with be after it if big-endian", name)
	}
	bits, err := strconv.Atoi(parts[2] + parts[4])
	return sample.Type{Kind: sample.Kind(name[0]), Size: bits / 8, BigEndian: parts[5] == "be" && bits > 8}, err
}

func open(in format.Input, options format.Options) (*format.Source, error) {
	s := &format.Source{Unnamed: true}
	var sidecar meta
	if in.Format == "raw" && in.File != nil && cmp.Or(options.SampleType, "int16") == "int16" {
		sidecar = readMeta(in.Path)
	}
	if sidecar != nil && options.Width != 0 && options.Width != sidecar.width() {
		s.Warn(fmt.Sprintf("--width is %d, and %s says %d", options.Width, metaPath(in.Path), sidecar.width()))
		sidecar = nil
	}
	if sidecar != nil {
		options.SampleType, options.Width, s.Unnamed = "int16", sidecar.width(), false
		s.Note("read as " + metaPath(in.Path) + " describes it, in the converter's counts")
	}

	if in.Format == "raw" && options.SampleType == "" {
		return nil, message.Errorf("raw samples do not say their type or their channels; give --sample-type and --width (SpikeGLX and Open Ephys write int16)")
	}
	stored, err := parseType(cmp.Or(options.SampleType, string(in.Format)))
	if err != nil {
		return nil, err
	}
	width := options.Width
	if width == 0 {
		return nil, message.Errorf("raw %s does not say how many channels it has; give --width, or --format if it is not raw", stored)
	}
	s.Info.Encoding, s.Stored = stored.String(), stored
	if in.Size == format.Unknown {
		s.Decoder = &decoder{Decoder: &rows.StreamDecoder{Layout: rows.Unscaled(stored), In: in, Channels: width, Eager: in.Reopen == nil}}
		format.SetChannels(&s.Info, format.UnnamedChannels(width, format.Unknown, 0))
		return s, nil
	}

	rowBytes := int64(width * stored.Size)
	claimed := in.Size / rowBytes
	if sidecar != nil {
		claimed = sidecar.rows()
	} else if in.Size%rowBytes != 0 && !options.WholeRows {
		return nil, message.Errorf("%d bytes is not a whole number of rows of %d %s channels; correct --width, or give --whole-rows if the file is cut off", in.Size, width, stored)
	}
	count, err := s.WholeRows(claimed, in.Size, rowBytes, "row")
	channels := format.UnnamedChannels(width, count, 0)
	sidecar.describe(channels)
	format.SetChannels(&s.Info, channels)
	s.Decoder = &decoder{sidecar: sidecar, Decoder: &rows.Decoder{Layout: rows.Unscaled(stored), In: io.NewSectionReader(in.File, 0, in.Size), Channels: width}}
	return s, err
}

// decoder marks a source as raw.
type decoder struct {
	format.Decoder
	// sidecar is nil unless the source is SpikeGLX's.
	sidecar meta
}

// create writes the type that the extension names, or else that of a raw source.
func create(out *format.Output) (format.Encoder, error) {
	stored, err := parseType(string(out.Format))
	source, fromRaw := out.Source.Decoder.(*decoder)
	if err != nil && fromRaw {
		stored = out.Source.Stored
	} else if err != nil {
		return nil, message.Errorf("raw samples need a type; use an extension or --output-format that names one, such as i16 or f32")
	}
	samples := rows.NewEncoder(out, rows.Unscaled(stored))
	if out.Format == "raw" && out.File != nil && source.sidecar != nil {
		return describedEncoder{samples, source.sidecar}, nil
	}
	return samples, nil
}

// describedEncoder writes a .meta file beside the samples.
type describedEncoder struct {
	*rows.Encoder
	source meta
}

func (e describedEncoder) Finish(rows int64) error {
	out, path := e.Out, metaPath(e.Out.Path)
	var kept []int
	for _, c := range out.Channels {
		kept = append(kept, c.Index)
	}
	switch {
	case out.Foreign || !slices.IsSorted(kept):
		out.Warn("no .meta file was written, since it could not describe these channels in this order")
	case atomicfile.CheckDistinct([]string{metaPath(out.Source.Info.Path), out.Path}, []string{path}) != nil:
		out.Warn(fmt.Sprintf("no .meta file was written, since %s is in use; give the output another name", path))
	default:
		out.Companions = map[string]string{path: e.source.forResult(out.Path, kept, rows)}
	}
	return nil
}
