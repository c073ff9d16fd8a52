package place

import (
	"slices"
	"strings"

	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// Future follows the times of a source, for the rows that come after its end.
type Future struct {
	Rows int

	lines    *Lines
	source   *format.Source
	channels []format.Channel
	// last has the shape of the source's blocks, and no rows.
	last format.Block
	// groups lists the cells of Block.Times that are continued together, as a date and its time of day are. The clock's come first.
	groups [][]int
	// recent has the last times of each group, oldest first.
	recent [][]string
}

// NewFuture takes the selected channels, and a block of them that has no rows.
func (ls *Lines) NewFuture(rows int, source *format.Source, channels []format.Channel, shape format.Block) *Future {
	f := &Future{Rows: rows, lines: ls, source: source, channels: channels, last: shape}
	together := source.Clock
	if f.last.Long {
		together = nil
	}
	if source.LastTimes != nil {
		f.last.TimeWidth = f.last.Channels
	}
	if together != nil {
		f.groups = append(f.groups, together)
	}
	for cell := range f.last.TimeWidth {
		if !slices.Contains(together, cell) {
			f.groups = append(f.groups, []int{cell})
		}
	}
	f.recent = make([][]string, len(f.groups))
	return f
}

// See takes the source's next rows. A long table keeps its own last times.
func (f *Future) See(b *format.Block) {
	for k := 0; k < len(f.groups) && b.TimeWidth > 0 && !b.Long; k++ {
		recent := f.recent[k]
		known := len(recent)
		for row := b.Rows - 1; row >= 0 && len(recent) < known+clock.Recent; row-- {
			if text := clock.Join(b.Times[row*b.TimeWidth:], f.groups[k]); text != "" {
				recent = append(recent, strings.Clone(text))
			}
		}
		slices.Reverse(recent[known:])
		f.recent[k] = slices.Delete(recent, 0, max(len(recent)-clock.Recent, 0))
	}
}

// Block returns the rows that follow so many steps. unknown is empty, or one of its times that could not be worked out.
// If the times matter, it refuses those that can be read in two ways.
func (f *Future) Block(steps int64, timesMatter bool) (b *format.Block, unknown string, err error) {
	b = &format.Block{
		Rows: f.Rows, Channels: f.last.Channels, Rate: f.last.Rate,
		Long: f.last.Long, TimeWidth: f.last.TimeWidth, Times: make([]string, f.Rows*f.last.TimeWidth),
	}
	for k, group := range f.groups {
		recent, line := f.recent[k], f.lines.unplaced()
		if b.Long || k == 0 {
			line = f.lines.At(k, steps)
		}
		if b.Long && f.source.LastTimes != nil {
			recent = f.source.LastTimes(f.channels[k].Index)
		}
		if timesMatter && clock.CheckFuture(recent, line, f.Rows) != nil {
			return nil, "", errDateOrder
		}
		times, ok := clock.Continue(recent, line, f.Rows)
		if !ok {
			unknown = times[0]
		}
		for row, text := range times {
			for i, part := range splitTime(text, len(group)) {
				b.Times[row*b.TimeWidth+group[i]] = part
			}
		}
	}
	return b, unknown, nil
}

// splitTime undoes clock.Join. A time of day begins with the word that has its colon.
func splitTime(text string, cells int) []string {
	space := strings.LastIndexByte(text[:max(strings.IndexByte(text, ':'), 0)], ' ')
	if cells == 1 || space < 0 {
		return strings.SplitN(text, " ", cells)
	}
	return []string{text[:space], text[space+1:]}
}
