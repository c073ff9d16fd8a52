package long

import (
	"errors"
	"io"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// liveDecoder gives the rows in the file's order, as they arrive. The first row of a series begins a block, so
// that a caller can hold it back without the rows before it.
type liveDecoder struct {
	*Table
	// begun counts the series that have had a row. first is nil, or the row that is to begin the next block.
	begun int
	first *Sample
}

func (d *liveDecoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	for row := range b.Rows {
		s, err := d.take(row == 0)
		if errors.Is(err, io.EOF) {
			return row, nil
		}
		if s.Series == nil {
			return row, err
		}
		if s.Series.Index == d.begun && row > 0 {
			d.first = new(s)
			return row, nil
		}
		b.Series[row], d.begun = s.Series, max(d.begun, s.Series.Index+1)
		if b.TimeWidth > 0 {
			b.Times[row] = s.Time
		}
		if err := b.SetText(row, 0, s.Value, cell.Style{}, chosen); err != nil {
			return row, err
		}
	}
	return b.Rows, nil
}

func (d *liveDecoder) take(wait bool) (Sample, error) {
	if s := d.first; s != nil {
		d.first = nil
		return *s, nil
	}
	return d.next(wait)
}

func (d *liveDecoder) Warnings() []string { return d.checks.warnings() }
