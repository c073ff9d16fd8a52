package signalfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// The .npy header is a Python dictionary. It is parsed here because npyio allocates whatever length
// the header claims, and panics on some damaged ones.
const (
	npyMagic       = "\x93NUMPY"
	npyMaxHeader   = 1 << 16
	npyHeaderBytes = 128 // as written: room for any shape, so the rows can be filled in at the end
)

var (
	npyDescr   = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|(\[))`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	npyReal    = regexp.MustCompile(`^([<>|=]?)(b1|[iu][1248]|f[248])$`)
)

type npyHeader struct {
	stored  sampleType
	fortran bool
	shape   []int64
}

func openNPY(in input) (source, error) {
	text, start, err := readNPYHeader(in)
	if err != nil {
		return source{}, err
	}
	h, err := parseNPYHeader(text)
	if err != nil {
		return source{}, err
	}
	rows, channels := h.shape[0], int64(1)
	if len(h.shape) == 2 {
		channels = h.shape[1]
	}
	if rows == 0 || channels == 0 {
		return source{}, errors.New("it holds no samples")
	}
	if channels > maxChannels {
		return source{}, fmt.Errorf("its shape gives %d channels and the limit is %d; arrays are samples × channels, so save its transpose", channels, maxChannels)
	}
	rowBytes := channels * int64(h.stored.size)
	if rows > math.MaxInt64/rowBytes {
		return source{}, fmt.Errorf("its header claims %d rows, which no file can hold; the file is damaged", rows)
	}
	if have := in.size - start; have < rows*rowBytes {
		return source{}, cutOff(have, rows*rowBytes)
	}

	s := source{info: Info{Format: NPY, Encoding: h.stored.String()}, stored: h.stored, unnamed: true, vector: len(h.shape) == 1}
	s.info.setChannels(unnamedChannels(int(channels), rows, 0))
	if channels > 64*rows {
		s.info.Notes = append(s.info.Notes, fmt.Sprintf("read as %d samples of %d channels; if it is channels × samples, save its transpose", rows, channels))
	}
	samples := io.NewSectionReader(in.file, start, rows*rowBytes)
	decoder := &rowDecoder{rowLayout: unscaled(h.stored), in: samples, channels: int(channels)}
	if h.fortran && channels > 1 {
		s.info.Encoding += ", Fortran order"
		decoder.in = &transposer{in: samples, rows: rows, columns: int(channels), size: h.stored.size}
	}
	s.decoder = decoder
	return s, nil
}

// readNPYHeader returns the header's text and the offset of the samples.
func readNPYHeader(in io.Reader) (text string, end int64, err error) {
	lead := make([]byte, len(npyMagic)+2)
	if _, err := io.ReadFull(in, lead); err != nil {
		return "", 0, err
	}
	if !strings.HasPrefix(string(lead), npyMagic) {
		return "", 0, errors.New("it is not a NumPy .npy file; write one with numpy.save, not savez or tofile")
	}
	length := sampleType{kind: unsigned, size: 4}
	switch version := lead[len(npyMagic)]; version {
	case 1:
		length.size = 2
	case 2, 3:
	default:
		return "", 0, fmt.Errorf("it has .npy version %d; versions 1 to 3 are read", version)
	}
	if _, err := io.ReadFull(in, lead[:length.size]); err != nil {
		return "", 0, err
	}
	n := length.load(lead)
	if n > npyMaxHeader {
		return "", 0, fmt.Errorf("its header claims to be %d bytes long and the limit is %d; the file is damaged", n, npyMaxHeader)
	}
	header := make([]byte, n)
	_, err = io.ReadFull(in, header)
	return string(header), int64(len(lead) + length.size + len(header)), err
}

func parseNPYHeader(text string) (npyHeader, error) {
	descr, fortran, shape := npyDescr.FindStringSubmatch(text), npyFortran.FindStringSubmatch(text), npyShape.FindStringSubmatch(text)
	if descr == nil || fortran == nil || shape == nil {
		return npyHeader{}, errors.New("its header lacks descr, fortran_order or shape; the file is damaged")
	}
	if descr[2] != "" {
		return npyHeader{}, errors.New("it is a structured array; save a plain one, samples × channels")
	}
	dtype := npyReal.FindStringSubmatch(descr[1])
	if dtype == nil {
		return npyHeader{}, fmt.Errorf("its type %q is not a bool, an integer or a real float of up to 64 bits; save it with .astype(float)", descr[1])
	}
	h := npyHeader{fortran: fortran[1] == "True"}
	h.stored = sampleType{kind: sampleKind(dtype[2][0]), size: int(dtype[2][1] - '0')}
	h.stored.bigEndian = dtype[1] == ">" && h.stored.size > 1

	for field := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.ParseUint(strings.TrimSuffix(field, "L"), 10, 63) // Python 2 wrote 12L
		if err != nil {
			return npyHeader{}, fmt.Errorf("its shape (%s) is not a list of sizes; the file is damaged", shape[1])
		}
		h.shape = append(h.shape, int64(n))
	}
	if len(h.shape) != 1 && len(h.shape) != 2 {
		return npyHeader{}, fmt.Errorf("its shape (%s) has %d dimensions; reshape it to samples × channels", shape[1], len(h.shape))
	}
	return h, nil
}

type npyEncoder struct{ rowEncoder }

func newNPYEncoder(out *output) (encoder, error) {
	stored := float32LE
	if out.source.exact {
		stored = out.source.stored
	}
	_, err := out.Write(make([]byte, npyHeaderBytes))
	return &npyEncoder{rowEncoder{rowLayout: unscaled(stored), out: out}}, err
}

func (e *npyEncoder) finish(rows int64) error {
	order := '<'
	if e.stored.size == 1 {
		order = '|'
	} else if e.stored.bigEndian {
		order = '>'
	}
	shape := fmt.Sprintf("%d, %d", rows, len(e.out.channels))
	if e.out.source.vector && len(e.out.channels) == 1 {
		shape = fmt.Sprintf("%d,", rows)
	}
	dictionary := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }", order, e.stored.kind, e.stored.size, shape)

	const length = npyHeaderBytes - len(npyMagic) - 4
	header := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(length))
	_, err := e.out.file.WriteAt(fmt.Appendf(header, "%-*s\n", length-1, dictionary), 0)
	return err
}
