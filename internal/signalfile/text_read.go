package signalfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

func openTable(in input, format Format, options Options) (source, error) {
	unmarked, err := options.Text.encoding()
	if err != nil {
		return source{}, err
	}
	lines := newLineReader(in, unmarked)
	if err := skipTo(lines, options.Text.SkipLines); err != nil {
		return source{}, err
	}
	sample, err := lines.peek(sniffLines, sniffBytes)
	if err != nil {
		return source{}, err
	}
	shape, err := sniffShape(sample, lines.number, format, options.Text)
	if err != nil {
		return source{}, err
	}
	roles, err := shape.assignRoles(options)
	if err != nil {
		return source{}, err
	}
	numeric := slices.DeleteFunc(slices.Clone(roles.values), func(column int) bool { return !shape.numeric[column] })
	style, err := sniffNumbers(shape.rows, numeric, shape.delimiter, options.Text.Decimal)
	if err != nil {
		return source{}, err
	}
	if err := skipTo(lines, shape.above); err != nil {
		return source{}, err
	}

	rows := &rowReader{
		recordReader: recordReader{lineReader: lines, delimiter: shape.delimiter},
		width:        shape.width, time: roles.time, emptyRows: options.Text.EmptyRows,
	}
	s := source{
		info:   Info{Format: format, Encoding: describeDialect(shape.delimiter, style), Notes: shape.notes},
		stored: float64LE, timeWidth: len(roles.time), unnamed: shape.header == nil,
	}
	for _, column := range roles.time {
		name := "time"
		if shape.header != nil {
			name = shape.name(column)
		}
		s.info.Time = append(s.info.Time, name)
	}
	if roles.series != nil {
		err := s.openLong(rows, shape, roles, style)
		return s, err
	}

	channels, rate := make([]Channel, len(roles.values)), shape.guessRate(roles.time, style)
	for i, column := range roles.values {
		channels[i] = shape.channel(column, i)
		channels[i].Rate, channels[i].Text = rate, shape.isWords(column)
	}
	s.info.setChannels(channels)
	s.vector = shape.width == 1 && shape.header == nil
	s.decoder = &wideDecoder{rows: rows, values: roles.values, channels: channels, style: style}
	return s, nil
}

func skipTo(lines *lineReader, number int) error {
	for lines.number < number {
		if _, err := lines.next(); errors.Is(err, io.EOF) {
			return fmt.Errorf("--skip-lines is %d and the file has %d lines", number, lines.number)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func describeDialect(delimiter rune, style numberStyle) string {
	text := map[rune]string{
		',': "comma-separated text", ';': "semicolon-separated text", '\t': "tab-separated text",
		'|': "pipe-separated text", whitespace: "space-separated text", noDelimiter: "one column of text",
	}[delimiter]
	if style.decimalComma {
		text += " with decimal commas"
	}
	return text
}

var summaryRow = regexp.MustCompile(`(?i)^(grand )?(totals?|sum|summe|mean|average):?$`)

// rowReader returns a table's rows of samples, and deals with comments and empty rows.
type rowReader struct {
	recordReader
	width     int
	time      []int
	emptyRows string

	held      []string // a row that waits behind gaps
	gaps      int      // empty rows since the last full one
	firstGap  int      // the line of the first of them
	emptyLine []string
}

// row returns width cells, valid until the next call.
func (r *rowReader) row() ([]string, error) {
	if r.held == nil {
		if err := r.advance(); err != nil {
			return nil, err
		}
	}
	if r.gaps > 0 {
		r.gaps--
		r.emptyLine = resized(r.emptyLine, r.width)
		return r.emptyLine, nil
	}
	cells := r.held
	r.held = nil
	return cells, nil
}

// advance reads to the next row, counting the empty ones on the way. Those at the end are dropped.
func (r *rowReader) advance() error {
	for {
		cells, err := r.record()
		if err != nil {
			r.gaps = 0
			return err
		}
		if filled(cells) == 0 && !r.spellsGap(cells) {
			// With a time column an empty row has no time, so it is no sample. Without one, a row that
			// has the table's shape may be a sample that is missing in every channel.
			if len(r.time) == 0 && r.emptyRows != "skip" && (r.width == 1 || len(cells) >= r.width || r.emptyRows == "gap") {
				if r.gaps++; r.gaps == 1 {
					r.firstGap = r.number
				}
			}
			continue
		}
		switch {
		case isComment(cells, r.width):
			continue
		case r.gaps > 0 && r.emptyRows == "":
			return fmt.Errorf("line %d is empty, which may be a missing sample or only spacing; give --empty-rows gap or --empty-rows skip", r.firstGap)
		case !fits(cells, r.width):
			return fmt.Errorf("line %d has %d cells and the table has %d columns; it starts with %s. The file is cut off, or the line needs correcting",
				r.number, len(cells), r.width, quoted(cells[0]))
		case r.isSummary(cells):
			return fmt.Errorf("line %d: %s is a summary, not a sample; delete the line", r.number, quoted(cells[0]))
		}
		r.held = cells[:r.width]
		return nil
	}
}

// isSummary recognises a spreadsheet's row of totals, which has no time. A series may still be named "total".
func (r *rowReader) isSummary(cells []string) bool {
	return len(r.time) > 0 && (r.time[0] == 0 || cells[r.time[0]] == "") && cells[0] >= "A" && summaryRow.MatchString(cells[0])
}

// spellsGap recognises "", which pandas writes for a missing value in a single column.
func (r *rowReader) spellsGap(cells []string) bool {
	return r.width == 1 && len(cells) == 1 && r.wasQuoted
}

// wideDecoder reads a table with a column for each channel.
type wideDecoder struct {
	rows     *rowReader
	values   []int // the table's column for each channel
	channels []Channel
	style    numberStyle
}

func (d *wideDecoder) decode(b *Block, pick *selection) (int, error) {
	for row := range b.Rows {
		cells, err := d.rows.row()
		if errors.Is(err, io.EOF) {
			return row, nil
		} else if err != nil {
			return 0, err
		}
		for i := range b.timeWidth {
			b.times[row*b.timeWidth+i] = d.style.time(cells[d.rows.time[i]])
		}
		for column, index := range pick.indices {
			if err := d.style.setCell(b, pick, row, column, cells[d.values[index]]); err != nil {
				return 0, fmt.Errorf("line %d, channel %d (%s): %w", d.rows.number, index, d.channels[index].Name, err)
			}
		}
	}
	return b.Rows, nil
}
