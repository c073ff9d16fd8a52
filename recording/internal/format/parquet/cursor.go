package parquet

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// cursor reads one column from row group to row group, a page at a time.
type cursor struct {
	file   *file
	column *column
	// abridges is set where only the start of a long text is needed.
	abridges bool
	group    int // the next to open
	reader   valueReader
	buffer   []parquet.Value
	unread   []parquet.Value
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
		if c.group == len(c.file.groups) {
			return errors.New("it has fewer values than the file has rows; the file is damaged")
		}
		g := c.file.groups[c.group]
		if leaf, stored := g.leaves[c.column.field]; stored {
			c.reader = parquet.NewColumnChunkValueReader(g.chunk(leaf))
		} else {
			c.reader = &constant{parquet.ByteArrayValue([]byte(g.keys[c.column.field])), g.rows()}
		}
		c.group++
	}
	c.buffer = room.Resized(c.buffer, valuesAtOnce)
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
	return c.spell(v)
}

// longestText bounds a time, a name or a label. A dictionary can repeat a text of any length on every row at no cost.
const longestText = 1 << 10

func (c *cursor) spell(v parquet.Value) (string, error) {
	if v.Kind() == parquet.ByteArray && len(v.ByteArray()) > longestText {
		if !c.abridges {
			return "", fmt.Errorf("column %s has a text of %d bytes, and the limit is %d", phrase.Quote(c.column.name), len(v.ByteArray()), longestText)
		}
		v = parquet.ByteArrayValue(v.ByteArray()[:longestText])
	}
	return c.column.spell(v), nil
}

type valueReader interface {
	parquet.ValueReader
	io.Closer
}

// constant gives one value so many times.
type constant struct {
	value parquet.Value
	left  int64
}

func (c *constant) ReadValues(values []parquet.Value) (int, error) {
	if c.left == 0 {
		return 0, io.EOF
	}
	values = values[:min(int64(len(values)), c.left)]
	for i := range values {
		values[i] = c.value
	}
	c.left -= int64(len(values))
	return len(values), nil
}

func (*constant) Close() error { return nil }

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
			var text string
			if text, err = c.spell(v); err == nil {
				err = b.SetText(row, column, text, cell.Style{}, chosen)
			}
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
