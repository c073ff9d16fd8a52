package recording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// future follows the times of a writer's source, for the rows that come after its end.
type future struct {
	rows int
	// last has the shape of the source's blocks, and no rows.
	last format.Block
	// groups lists the cells of Block.Times that are continued together, as a date and its time of day are. The clock's come first.
	groups [][]int
	// recent has the last times of each group, oldest first.
	recent [][]string
}

func newFuture(source *Reader, rows int) *future {
	f := &future{rows: rows}
	source.shape(&f.last, 0, false)
	together := source.source.Clock
	switch {
	case f.last.TimeWidth == 0 && source.source.LastTimes != nil:
		f.last.TimeWidth, together = 1, nil
		if f.last.Long {
			f.last.TimeWidth = f.last.Channels
		}
	case f.last.Long:
		together = nil
	case together != nil:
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

// see takes the source's next rows. A long table keeps its own last times.
func (f *future) see(b *format.Block) {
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

// blockAhead returns the rows that follow the source's. unknown is empty, or one of its times that could not be worked out.
func (w *Writer) blockAhead() (b *format.Block, unknown string, err error) {
	f, source := w.future, w.source.source
	b = &format.Block{
		Start: w.rows, Rows: f.rows, Channels: f.last.Channels, Rate: f.last.Rate,
		Long: f.last.Long, TimeWidth: f.last.TimeWidth, Times: make([]string, f.rows*f.last.TimeWidth),
	}
	for k, group := range f.groups {
		recent, line, channel := f.recent[k], clock.Unplaced(source.Zone, w.source.reading()), 0
		if b.Long {
			channel = w.source.selected.Channels[k].Index
		}
		if source.LastTimes != nil && (b.Long || k == 0) {
			recent = source.LastTimes(channel)
		}
		if placed, ok := w.lineOf(k); ok && (b.Long || k == 0) {
			line = placed
		}
		if w.out.KeepsTimes && clock.CheckFuture(recent, line, f.rows) != nil {
			return nil, "", errDateOrder
		}
		times, ok := clock.Continue(recent, line, f.rows)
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

// WriteAhead writes the rows that [WriteOptions.Ahead] asked for, with one value for each of the writer's columns.
// Call it once, after Write has had the source's last block. The source's times go on by their calendar.
func (w *Writer) WriteAhead(values []float32) error {
	if w.failed != nil {
		return w.failed
	}
	if w.future == nil || len(values) != w.future.rows*len(w.frame.Columns) {
		return w.fail(fmt.Errorf("got %d values, which are not the rows ahead that the output was created for", len(values)))
	}
	if err := w.writeTail(); err != nil {
		return err
	}
	block, unknown, err := w.blockAhead()
	if err != nil {
		return readFailure(w.source.in.Path, err)
	}
	if unknown != "" && w.out.KeepsTimes {
		w.out.Warn("the input's last times do not show what the next are, so the rows ahead are counted from them, as in " + phrase.Quote(unknown))
	}
	w.frame.Block, w.frame.Values = block, values
	if err := w.encoder.Encode(&w.frame); err != nil {
		return w.fail(err)
	}
	w.rows, w.future = int64(block.Rows), nil
	return nil
}
