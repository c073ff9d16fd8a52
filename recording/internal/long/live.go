package long

import (
	"errors"
	"io"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// liveDecoder gives the rows in the file's order, as they arrive.
type liveDecoder struct{ *Table }

func (d liveDecoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	for row := range b.Rows {
		s, err := d.next(row == 0)
		if errors.Is(err, io.EOF) {
			return row, nil
		}
		if s.Series == nil {
			return row, err
		}
		b.Series[row] = s.Series
		if b.TimeWidth > 0 {
			b.Times[row] = s.Time
		}
		if err := b.SetText(row, 0, s.Value, cell.Style{}, chosen); err != nil {
			return row, err
		}
	}
	return b.Rows, nil
}

func (d liveDecoder) Warnings() []string { return d.checks.warnings() }
