// Package brainvision reads BrainVision recordings: a header, which names a file of samples and one of markers.
package brainvision

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rffbank/rffbank/internal/fileio/spool"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/rows"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// Format is opened by its header, and only read.
var Format = format.Format{Extensions: []string{"vhdr"}, Open: open, Companions: companions, Recognise: identification.Match}

func readHeader(path string) (header, error) {
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return nil, cmp.Or(err, errors.New("it is not an ordinary file"))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parseHeader(file)
}

func companions(path string) []string {
	h, _ := readHeader(path) // Open says what is wrong with it.
	return []string{h.sibling("DataFile", path), h.sibling("MarkerFile", path)}
}

func open(in format.Input, _ format.Options) (*format.Source, error) {
	if !identification.MatchReader(bufio.NewReader(io.NewSectionReader(in.File, 0, 256))) {
		return nil, errors.New("it is not a BrainVision header: its first line does not say so")
	}
	h, err := parseHeader(in)
	if err != nil {
		return nil, err
	}
	if err := h.check(); err != nil {
		return nil, err
	}
	vectorized, err := h.isVectorized()
	if err != nil {
		return nil, err
	}
	channels, resolutions, err := h.channels()
	if err != nil {
		return nil, err
	}

	path := h.sibling("DataFile", in.Path)
	stat, err := os.Stat(path)
	if err != nil || !stat.Mode().IsRegular() {
		return nil, fmt.Errorf("its samples should be in %s, and there is no such file; if the files were renamed, correct DataFile in the header", path)
	}
	data, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	d := &decoder{resolutions: resolutions}
	s := &format.Source{Decoder: d, Stored: sample.Float64, Close: func() {
		data.Close()
		d.scratch.Close()
	}}
	locate := d.locate
	if h.isText() {
		locate = d.readText
	}
	count, err := locate(h, io.NewSectionReader(data, 0, stat.Size()), vectorized, s)
	if err != nil {
		s.Close()
		return nil, err
	}
	for i := range channels {
		channels[i].Length = count
	}
	format.SetChannels(&s.Info, channels)
	describeMarkers(h.sibling("MarkerFile", in.Path), s)
	return s, nil
}

// describeMarkers says what no output will have.
func describeMarkers(path string, s *format.Source) {
	markers, _ := readHeader(path) // The samples are of use without them.
	segments, others := 0, 0
	for key, entry := range markers {
		switch {
		case !strings.HasPrefix(key, "marker infos/"):
		case strings.HasPrefix(entry, "New Segment,"):
			segments++
		default:
			others++
		}
	}
	if others > 0 {
		s.Note(fmt.Sprintf("%s is not read; its positions of %s hold for the output's rows too", path, phrase.Count(others, "marker")))
	}
	if segments > 1 {
		s.Warn(fmt.Sprintf("it has %d segments, which are read end to end; the pauses between them are lost", segments))
	}
}

// decoder applies the resolutions to the numbers that the file holds.
type decoder struct {
	format.Decoder
	resolutions []float64
	// scratch has the numbers of a text.
	scratch spool.Spool
}

// locate points the decoder at the whole rows of binary samples, and returns their number.
func (d *decoder) locate(h header, data *io.SectionReader, vectorized bool, s *format.Source) (int64, error) {
	stored, err := h.stored()
	if err != nil {
		return 0, err
	}
	binary := &rows.Decoder{Layout: rows.Unscaled(stored), In: data, Channels: len(d.resolutions)}
	d.Decoder, s.Info.Encoding = binary, stored.String()
	rowBytes := int64(binary.Channels * stored.Size)
	claimed := h.claimedRows(data.Size() / rowBytes)
	if !vectorized {
		return s.WholeRows(claimed, data.Size(), rowBytes, "row")
	}
	// The channels lie end to end, so a wrong length would mix them up.
	if claimed*rowBytes != data.Size() {
		return 0, fmt.Errorf("its channels lie end to end, and %d bytes are not %s of them; the file is cut off, or DataPoints is wrong",
			data.Size(), phrase.Count(claimed, "row"))
	}
	binary.In = rows.Transposed(data, claimed, claimed, binary.Channels, stored)
	return claimed, nil
}

func (d *decoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	count, err := d.Decoder.Decode(b, chosen)
	for row := range count {
		for column, index := range chosen.Indices {
			b.Set(row*b.Channels+column, b.Value(row, column)*d.resolutions[index])
		}
	}
	return count, err
}
