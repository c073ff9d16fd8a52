package array

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/long"
)

// grouping says which series each row of a long frame belongs to. Series are numbered in order of appearance.
type grouping struct {
	keys     []column
	channels []format.Channel
	seriesOf []int32
	// cells has the identities of each series' keys, one series after another, and indexOf finds a series by them.
	cells   []uint64
	indexOf map[string]int32
}

func group(keys []column, rows int) (*grouping, error) {
	g := &grouping{keys: keys, seriesOf: make([]int32, rows), indexOf: map[string]int32{}}
	cells := make([]uint64, len(keys))
	var index int32
	for row := range g.seriesOf {
		for i := range keys {
			cells[i] = keys[i].identity(row)
		}
		// Rows that are sorted by series or by time need no search.
		switch {
		case g.has(index, cells):
		case g.has(index+1, cells):
			index++
		default:
			var err error
			if index, err = g.find(cells, row); err != nil {
				return nil, fmt.Errorf("row %d: %w", row, err)
			}
		}
		g.seriesOf[row] = index
		g.channels[index].Length++
	}
	return g, nil
}

// has reports whether there is such a series, with these cells.
func (g *grouping) has(index int32, cells []uint64) bool {
	return int(index) < len(g.channels) && slices.Equal(g.cells[int(index)*len(cells):][:len(cells)], cells)
}

// find returns the series that has a row's cells, and adds it if it is new.
func (g *grouping) find(cells []uint64, row int) (int32, error) {
	key := make([]byte, 0, 64)
	for _, cell := range cells {
		key = binary.LittleEndian.AppendUint64(key, cell)
	}
	if index, known := g.indexOf[string(key)]; known {
		return index, nil
	}
	texts, index := make([]string, len(cells)), len(g.channels)
	for i, c := range g.keys {
		texts[i] = c.text(row)
	}
	name, err := long.SeriesName(texts, index)
	g.channels, g.cells = append(g.channels, format.Channel{Index: index, Name: name}), append(g.cells, cells...)
	g.indexOf[string(key)] = int32(index)
	return int32(index), err
}

// series lists the rows of each.
func (g *grouping) series() []series {
	room, all := make([]int32, len(g.seriesOf)), make([]series, len(g.channels))
	for i, c := range g.channels {
		all[i].rows, room = room[:0:c.Length], room[c.Length:]
	}
	for row, index := range g.seriesOf {
		all[index].rows = append(all[index].rows, int32(row))
	}
	return all
}
