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
	// groups lists the cells of Block.Times that each pace follows. A date and its time of day go together.
	groups [][]int
	paces  []clock.Pace
}

func newFuture(source *Reader, rows int) *future {
	f := &future{rows: rows}
	source.shape(&f.last, 0)
	together := source.source.Clock
	if f.last.Long || len(together) < 2 {
		together = nil
	} else {
		f.groups = append(f.groups, together)
	}
	for cell := range f.last.TimeWidth {
		if !slices.Contains(together, cell) {
			f.groups = append(f.groups, []int{cell})
		}
	}
	f.paces = make([]clock.Pace, len(f.groups))
	return f
}

// see takes the source's next block.
func (f *future) see(b *format.Block, channels []Channel) {
	for row := range b.Rows {
		cells := b.Times[row*b.TimeWidth:][:b.TimeWidth]
		for k, group := range f.groups {
			if !b.Long || b.Start+int64(row) < channels[k].Length {
				f.paces[k].Add(clock.Join(cells, group))
			}
		}
	}
}

// block returns the rows that follow so many. unknown is empty, or one of its times that could not be worked out.
func (f *future) block(start int64) (b *format.Block, unknown string) {
	b = &format.Block{
		Start: start, Rows: f.rows, Channels: f.last.Channels, Rate: f.last.Rate,
		Long: f.last.Long, TimeWidth: f.last.TimeWidth, Times: make([]string, f.rows*f.last.TimeWidth),
	}
	for k, group := range f.groups {
		times, ok := f.paces[k].Next(f.rows)
		if !ok {
			unknown = times[0]
		}
		for row, text := range times {
			for i, part := range strings.SplitN(text, " ", len(group)) {
				b.Times[row*b.TimeWidth+group[i]] = part
			}
		}
	}
	return b, unknown
}

// WriteAhead writes the rows that [WriteOptions.Ahead] asked for, with one value for each of the writer's columns.
// Call it once, after Write has had the source's last block. The source's times go on at their usual step.
func (w *Writer) WriteAhead(values []float32) error {
	if w.failed != nil {
		return w.failed
	}
	if w.future == nil || len(values) != w.future.rows*len(w.frame.Columns) {
		return w.fail(fmt.Errorf("got %d values, which are not the rows ahead that the output was created for", len(values)))
	}
	block, unknown := w.future.block(w.rows)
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
