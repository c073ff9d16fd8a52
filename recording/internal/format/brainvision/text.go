package brainvision

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/fileio/spool"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/lines"
)

// textForm is the section "ASCII Infos". The lines and columns to skip hold names.
type textForm struct {
	style                  cell.Style
	skipLines, skipColumns int
}

func (h header) textForm() (f textForm) {
	f.style.DecimalComma = h["ascii infos/decimalsymbol"] == ","
	// What is not a count skips nothing, and a name then fails as a number.
	f.skipLines, _ = strconv.Atoi(h["ascii infos/skiplines"])
	f.skipColumns, _ = strconv.Atoi(h["ascii infos/skipcolumns"])
	return f
}

func (f textForm) separates(r rune) bool {
	return unicode.IsSpace(r) || r == ';' || r == ',' && !f.style.DecimalComma
}

// eachNumber visits the numbers of a line, and counts them.
func (f textForm) eachNumber(line string, visit func(place int, v float64) error) (count int, err error) {
	skipped := 0
	for text := range strings.FieldsFuncSeq(line, f.separates) {
		if skipped < f.skipColumns {
			skipped++
			continue
		}
		v, _, err := f.style.Read(text)
		if err == nil {
			err = visit(count, v)
		}
		if err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

// readText puts each channel of a text in scratch space, and returns the number of rows. A line is a row, or a channel if vectorized.
func (d *decoder) readText(h header, data *io.SectionReader, vectorized bool, s *format.Source) (int64, error) {
	form, channels := h.textForm(), len(d.resolutions)
	// The names may be in any code page, and the numbers are the same in all.
	text, record := lines.NewReader(data, charmap.Windows1252), make([]byte, 8)
	filled, width := 0, channels // lines that have numbers, and the numbers on each
	store := func(channel int, v float64) error {
		if vectorized {
			channel = filled
		}
		if channel >= channels {
			return fmt.Errorf("it goes on past the %d channels of the header; check SkipLines and SkipColumns", channels)
		}
		binary.LittleEndian.PutUint64(record, math.Float64bits(v))
		return d.scratch.Write(channel, record)
	}
	for {
		line, err := text.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return 0, err
		}
		if text.Number <= form.skipLines || strings.TrimSpace(line) == "" {
			continue
		}
		count, err := form.eachNumber(line, store)
		if vectorized && filled == 0 {
			width = count
		}
		if err == nil && count < width && !vectorized && text.Unfinished() {
			s.Warn(fmt.Sprintf("its samples are cut off within line %d, which is ignored", text.Number))
			break
		}
		if err == nil && count != width {
			err = fmt.Errorf("it has %d numbers, and should have %d", count, width)
		}
		if err != nil {
			return 0, fmt.Errorf("line %d of its samples: %w", text.Number, err)
		}
		filled++
	}
	rows := int64(filled)
	if vectorized && filled != channels {
		return 0, fmt.Errorf("its samples have a line for %d of its %d channels; the file is cut off", filled, channels)
	} else if vectorized {
		rows = int64(width)
	}
	d.Decoder, s.Info.Encoding = &textDecoder{scratch: &d.scratch, streams: make([]*spool.Reader, channels)}, "text"
	return s.WholeRows(h.claimedRows(rows), rows, 1, "row")
}

type textDecoder struct {
	scratch *spool.Spool
	streams []*spool.Reader
	bytes   []byte
}

func (d *textDecoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	d.bytes = room.Resized(d.bytes, 8*b.Rows)
	for column, index := range chosen.Indices {
		if d.streams[index] == nil {
			d.streams[index] = d.scratch.Reader(index)
		}
		if _, err := io.ReadFull(d.streams[index], d.bytes); err != nil {
			return 0, err
		}
		for row := range b.Rows {
			b.Set(row*b.Channels+column, math.Float64frombits(binary.LittleEndian.Uint64(d.bytes[8*row:])))
		}
	}
	return b.Rows, nil
}
