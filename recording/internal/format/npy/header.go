package npy

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/recording/internal/sample"
)

// The .npy header is a Python dictionary. It is parsed here because npyio allocates whatever length
// the header claims, and panics on some damaged ones.
const (
	magic          = "\x93NUMPY"
	maxHeaderBytes = 1 << 16
	headerBytes    = 128 // as written: room for any shape, so the rows can be filled in at the end
)

var (
	descrEntry   = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|(\[))`)
	fortranEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

type header struct {
	stored  sample.Type
	fortran bool
	shape   []int64
}

// readHeaderText returns the header's text and the offset of the samples.
func readHeaderText(in io.Reader) (text string, end int64, err error) {
	lead := make([]byte, len(magic)+2)
	if _, err := io.ReadFull(in, lead); err != nil {
		return "", 0, err
	}
	if !strings.HasPrefix(string(lead), magic) {
		return "", 0, errors.New("it is not a NumPy .npy file; write one with numpy.save, not savez or tofile")
	}
	length := sample.Type{Kind: sample.Unsigned, Size: 4}
	switch version := lead[len(magic)]; version {
	case 1:
		length.Size = 2
	case 2, 3:
	default:
		return "", 0, fmt.Errorf("it has .npy version %d; versions 1 to 3 are read", version)
	}
	if _, err := io.ReadFull(in, lead[:length.Size]); err != nil {
		return "", 0, err
	}
	n := length.Load(lead)
	if n > maxHeaderBytes {
		return "", 0, fmt.Errorf("its header claims to be %d bytes long and the limit is %d; the file is damaged", n, maxHeaderBytes)
	}
	content := make([]byte, n)
	_, err = io.ReadFull(in, content)
	return string(content), int64(len(lead) + length.Size + len(content)), err
}

func parseHeader(text string) (header, error) {
	descr, fortran, shape := descrEntry.FindStringSubmatch(text), fortranEntry.FindStringSubmatch(text), shapeEntry.FindStringSubmatch(text)
	if descr == nil || fortran == nil || shape == nil {
		return header{}, errors.New("its header lacks descr, fortran_order or shape; the file is damaged")
	}
	if descr[2] != "" {
		return header{}, errors.New("it is a structured array; save a plain one, samples × channels")
	}
	if strings.HasPrefix(strings.TrimLeft(descr[1], "<>|="), "c") {
		return header{}, fmt.Errorf("its type %q is complex, and complex samples are not supported", descr[1])
	}
	stored, isReal := sample.ParseNumPy(descr[1])
	if !isReal {
		return header{}, fmt.Errorf("its type %q is not a bool, an integer or a real float of up to 64 bits; save an array of real numbers", descr[1])
	}
	h := header{stored: stored, fortran: fortran[1] == "True"}

	for field := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.ParseUint(strings.TrimSuffix(field, "L"), 10, 63) // Python 2 wrote 12L
		if err != nil {
			return header{}, fmt.Errorf("its shape (%s) is not a list of sizes; the file is damaged", shape[1])
		}
		h.shape = append(h.shape, int64(n))
	}
	if len(h.shape) != 1 && len(h.shape) != 2 {
		return header{}, fmt.Errorf("its shape (%s) has %d dimensions; reshape it to samples × channels", shape[1], len(h.shape))
	}
	return h, nil
}
