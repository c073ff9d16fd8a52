package brainvision

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/lines"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// maxHeaderBytes keeps a file of samples that was named by mistake out of memory.
const maxHeaderBytes = 16 << 20

// header has the values of a header or marker file by section and key, both in lower case: "common infos/datafile".
type header map[string]string

var (
	identification = regexp.MustCompile(`^(\x{FEFF})?Brain ?Vision[^\r\n]* Header File`)
	inUTF8         = regexp.MustCompile(`(?i)[\r\n]\s*Codepage\s*=\s*UTF-8`)
)

// parseHeader reads text in the code page that it states. The other one, ANSI, is the default.
func parseHeader(in io.Reader) (header, error) {
	content, err := io.ReadAll(io.LimitReader(in, maxHeaderBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxHeaderBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB for a header", maxHeaderBytes>>20)
	}
	var codepage encoding.Encoding = charmap.Windows1252
	if inUTF8.Match(content) {
		codepage = unicode.UTF8
	}
	h, section := header{}, ""
	for text := lines.NewReader(bytes.NewReader(content), codepage); ; {
		line, err := text.Next()
		if errors.Is(err, io.EOF) {
			return h, nil
		} else if err != nil {
			return nil, err
		}
		line = strings.TrimSpace(line)
		key, value, isEntry := strings.Cut(line, "=")
		switch {
		case strings.HasPrefix(line, "["):
			section = strings.ToLower(strings.Trim(line, "[]"))
		case isEntry && !strings.HasPrefix(line, ";") && section != "comment":
			h[section+"/"+strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
}

func (h header) common(key string) string { return h["common infos/"+strings.ToLower(key)] }

func (h header) binary(key string) string { return h["binary infos/"+strings.ToLower(key)] }

// sibling returns the file that a key names, or "". It is in the header's folder, and $b stands for the header's own name.
func (h header) sibling(key, path string) string {
	name := h.common(key)
	if name == "" {
		return ""
	}
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	return filepath.Join(filepath.Dir(path), strings.ReplaceAll(name, "$b", strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))))
}

// check refuses what is not a recording of real samples.
func (h header) check() error {
	kind := strings.ToUpper(cmp.Or(h.common("DataType"), "TIMEDOMAIN"))
	switch {
	case strings.Contains(kind, "COMPLEX"):
		return fmt.Errorf("its DataType is %s, and complex samples are not supported", kind)
	case kind != "TIMEDOMAIN":
		return fmt.Errorf("its DataType is %s; only TIMEDOMAIN is a recording", phrase.Quote(kind))
	case !strings.EqualFold(h.common("DataFormat"), "BINARY") && !h.isText():
		return fmt.Errorf("its DataFormat is %s; it must be BINARY or ASCII", phrase.Quote(h.common("DataFormat")))
	case h.common("DataFile") == "":
		return errors.New("it names no DataFile")
	}
	for _, key := range []string{"DataOffset", "ChannelOffset", "SegmentHeaderSize", "TrailerSize"} {
		if cmp.Or(h.binary(key), "0") != "0" {
			return fmt.Errorf("it has a %s, which BrainVision's core format does not; export it again without", key)
		}
	}
	return nil
}

func (h header) isText() bool { return strings.EqualFold(h.common("DataFormat"), "ASCII") }

// isVectorized reports whether the channels lie end to end, and not side by side.
func (h header) isVectorized() (bool, error) {
	orientation := strings.ToUpper(cmp.Or(h.common("DataOrientation"), "MULTIPLEXED"))
	if orientation != "MULTIPLEXED" && orientation != "VECTORIZED" {
		return false, fmt.Errorf("its DataOrientation is %s; it must be MULTIPLEXED or VECTORIZED", phrase.Quote(orientation))
	}
	return orientation == "VECTORIZED", nil
}

// claimedRows returns the length in the header, or else the one given.
func (h header) claimedRows(otherwise int64) int64 {
	if claimed, err := strconv.ParseInt(h.common("DataPoints"), 10, 32); err == nil && claimed > 0 {
		return claimed
	}
	return otherwise
}

func (h header) stored() (sample.Type, error) {
	stored, known := map[string]sample.Type{
		"IEEE_FLOAT_32": sample.Float32, "INT_16": sample.Int16,
		"UINT_16": {Kind: sample.Unsigned, Size: 2}, "INT_32": {Kind: sample.Signed, Size: 4},
	}[strings.ToUpper(h.binary("BinaryFormat"))]
	if !known {
		return stored, fmt.Errorf("its BinaryFormat is %s; it must be IEEE_FLOAT_32, INT_16, UINT_16 or INT_32", phrase.Quote(h.binary("BinaryFormat")))
	}
	// The key is for integers alone.
	stored.BigEndian = stored.Kind != sample.Float && strings.EqualFold(h.binary("UseBigEndianOrder"), "YES")
	return stored, nil
}

// channels reads the entries "Ch1=name,reference,resolution,unit". A resolution is 1 and a unit µV unless it is given.
func (h header) channels() (channels []format.Channel, resolutions []float64, err error) {
	count, err := strconv.Atoi(h.common("NumberOfChannels"))
	if err != nil || count < 1 {
		return nil, nil, fmt.Errorf("its NumberOfChannels is %s; it must be a whole number from 1", phrase.Quote(h.common("NumberOfChannels")))
	}
	interval, err := strconv.ParseFloat(h.common("SamplingInterval"), 64)
	if err != nil || !(interval > 1e-6 && interval < 1e15) {
		return nil, nil, fmt.Errorf("its SamplingInterval is %s; it must be a positive number of microseconds", phrase.Quote(h.common("SamplingInterval")))
	}
	for i := range count {
		entry, listed := h["channel infos/ch"+strconv.Itoa(i+1)]
		if !listed {
			return nil, nil, fmt.Errorf("it has %d channels, and no entry for Ch%d", count, i+1)
		}
		fields := strings.Split(entry+",,,", ",")
		resolution, err := strconv.ParseFloat(cmp.Or(strings.TrimSpace(fields[2]), "1"), 64)
		if err != nil || resolution == 0 || !(math.Abs(resolution) < 1e100) {
			return nil, nil, fmt.Errorf("the resolution of Ch%d is %s, which is not a usable number", i+1, phrase.Quote(fields[2]))
		}
		name := cmp.Or(strings.ReplaceAll(fields[0], `\1`, ","), format.DefaultName(i))
		channels = append(channels, format.Channel{Index: i, Name: name, Unit: cmp.Or(fields[3], "µV"), Rate: format.Tidy(1e6 / interval)})
		resolutions = append(resolutions, resolution)
	}
	return channels, resolutions, nil
}
