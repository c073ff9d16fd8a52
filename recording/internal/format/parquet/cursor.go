package parquet

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// cursor reads one column from row group to row group, a page at a time.
type cursor struct {
	file   *file
	column *column
	group  int // the next to open
	reader parquet.ColumnChunkValueReader
	buffer []parquet.Value
	unread []parquet.Value
}

func (f *file) newCursors() []cursor {
	cursors := make([]cursor, len(f.columns))
	for i := range cursors {
		cursors[i] = cursor{file: f, column: &f.columns[i]}
	}
	return cursors
}

// next returns a value that is good until the next call.
func (c *cursor) next() (parquet.Value, error) {
	for len(c.unread) == 0 {
		if err := c.refill(); err != nil {
			return parquet.Value{}, fmt.Errorf("column %s cannot be read: %s", phrase.Quote(c.column.name), err.Error())
		}
	}
	v := c.unread[0]
	c.unread = c.unread[1:]
	return v, nil
}

func (c *cursor) refill() error {
	const valuesAtOnce = 128
	if c.reader == nil {
		groups := c.file.RowGroups()
		if c.group == len(groups) {
			return errors.New("it has fewer values than the file has rows; the file is damaged")
		}
		c.reader = parquet.NewColumnChunkValueReader(groups[c.group].ColumnChunks()[c.column.leaf])
		c.group++
	}
	c.buffer = format.Resized(c.buffer, valuesAtOnce)
	n, err := c.reader.ReadValues(c.buffer)
	c.unread = c.buffer[:n]
	if errors.Is(err, io.EOF) {
		c.close()
		return nil
	}
	return err
}

func (c *cursor) close() {
	if c.reader != nil {
		c.reader.Close()
		c.reader = nil
	}
}

// nextText returns "" for a null.
func (c *cursor) nextText() (string, error) {
	v, err := c.next()
	if err != nil || v.IsNull() {
		return "", err
	}
	return c.column.spell(v), nil
}

// fill reads a block's rows into one of its columns.
func (c *cursor) fill(b *format.Block, column int, chosen *format.Selection) error {
	for row := range b.Rows {
		v, err := c.next()
		switch {
		case err != nil:
			return err
		case v.IsNull():
			b.Set(row*b.Channels+column, math.NaN())
		case chosen.IsLabel(column), c.column.number == nil:
			err = b.SetText(row, column, c.column.spell(v), cell.Style{}, chosen)
		default:
			b.Set(row*b.Channels+column, c.column.number(v))
			if len(b.Cells) > 0 {
				b.Cells[row*b.Channels+column] = c.column.spell(v)
			}
		}
		if err != nil {
			return fmt.Errorf("row %d, column %s: %w", b.Start+int64(row), phrase.Quote(c.column.name), err)
		}
	}
	return nil
}
