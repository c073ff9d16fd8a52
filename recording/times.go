package recording

import (
	"fmt"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/long"
	"github.com/rffbank/rffbank/recording/internal/place"
)

// Placing says how [Reader.PlaceByTime] is to go about it: the Cycle whose phase is kept, whether pauses are Brief, the job
// Seasonal and the series Paired, and what an Earlier run gave as [Writer.Marks].
type Placing = place.Placing

// History carries, from one Reader to the next, what inputs of a few rows are too short to show.
type History = place.History

// PlaceByTime makes each row of the blocks one step of the table's times, if they are evenly spaced. A step that
// has no row is NaN, and a Writer leaves it out again. The channels get their Seasons. Times that start again are an
// error, here or from Read. It does nothing to a source that has no times, and must come before Centre and Read.
func (r *Reader) PlaceByTime(p Placing) (err error) {
	r.lines = place.New(p, r.source, r.options.Table)
	switch series, isLong := r.placeable(); {
	case r.options.Table.IgnoreTimes:
	case len(r.selected.Channels[0].Breaks) > 0:
		// Its pauses are declared, and are no lost rows.
	case isLong:
		err = r.lines.PlaceSeries(series, r.selected.Channels)
		format.SetChannels(&r.selected, r.selected.Channels)
		r.rows = r.selected.Rows
	case r.hasClock():
		if r.steps = (&stepper{Reader: r}); !r.selected.Live {
			err = r.placeWide()
		}
	}
	if err != nil {
		return readFailure(r.in.Path, err)
	}
	return nil
}

// placeable returns the series of a long table that has times and is not live.
func (r *Reader) placeable() (_ format.Placeable, ok bool) {
	s := r.source
	if d, ok := s.Decoder.(long.Decoder); ok {
		return d.Long(), !s.Info.Live && s.TimeWidth > 0
	}
	series, ok := s.Decoder.(format.Placeable)
	return series, ok && s.Info.Time != nil
}

func (r *Reader) placeWide() error {
	// A short table's steps are counted beforehand, since the rows that calibrate a bank are cut to its length.
	const shortRows = 4096
	rows := place.HeadTimes
	if r.rows != Unknown && r.rows <= shortRows {
		rows = shortRows
	}
	var times []clock.Time
	if timeAt := r.source.TimeAt; timeAt != nil {
		for row := range min(int64(rows), r.rows) {
			times = append(times, timeAt(row))
		}
	} else {
		r.peek(rows, func(b *Block) bool {
			times = append(times, b.held.Told...)
			return true
		})
	}
	steps, err := r.lines.StartWide(times, r.selected.Channels)
	if int64(len(times)) == r.rows && steps > 0 {
		r.selected.Rows = steps
	}
	return err
}

// hasClock reports whether each row of a block has one time.
func (r *Reader) hasClock() bool {
	s := r.source
	return s.TimeAt != nil || s.TimeWidth > 0 && (s.Info.Live || s.Clock != nil && !s.Info.Long)
}

// tellTimes reads the times of some rows that have just been decoded.
func (r *Reader) tellTimes(b *format.Block) {
	if !r.hasClock() {
		return
	}
	b.Told = room.Resized(b.Told, b.Rows)
	for row := range b.Rows {
		switch s := r.source; {
		case s.TimeAt != nil:
			b.Told[row] = s.TimeAt(b.Start + int64(row))
		case s.Info.Live:
			b.Told[row], _ = clock.Parse(b.Times[row])
		default:
			b.Told[row], _ = clock.Parse(clock.Join(b.Times[row*b.TimeWidth:], s.Clock))
		}
	}
}

// Marks returns where the rows written so far leave each channel or series in time, by name, for Placing.Earlier.
// It has only those whose rows are placed.
func (w *Writer) Marks() map[string]string {
	marks := map[string]string{}
	note := func(name string, line clock.Line) {
		if mark := line.Mark(); mark != "" {
			marks[name] = mark
		}
	}
	for _, series := range w.series {
		note(series.Name, w.source.lines.At(series.Index, w.answers.stepsOf(series.Index)))
	}
	for column, c := range w.source.selected.Channels {
		if !w.source.selected.Live {
			note(c.Name, w.source.lines.At(column, w.steps))
		}
	}
	return marks
}

// WriteAhead writes the rows that [WriteOptions.Ahead] asked for, with one value for each of the writer's columns.
// Call it once, after Write has had the source's last block. The source's times go on by their calendar.
func (w *Writer) WriteAhead(values []float32) error {
	if w.failed != nil {
		return w.failed
	}
	if w.future == nil || len(values) != w.future.Rows*len(w.frame.Columns) {
		return w.fail(fmt.Errorf("got %d values, which are not the rows ahead that the output was created for", len(values)))
	}
	if err := w.writeTail(); err != nil {
		return err
	}
	block, unknown, err := w.future.Block(w.steps, w.out.KeepsTimes)
	if err != nil {
		return readFailure(w.source.in.Path, err)
	}
	if unknown != "" && w.out.KeepsTimes {
		w.out.Warn("the input's last times do not show what the next are, so the rows ahead are counted from them, as in " + phrase.Quote(unknown))
	}
	block.Start, w.frame.Block, w.frame.Values = w.rows, block, values
	if err := w.encoder.Encode(&w.frame); err != nil {
		return w.fail(err)
	}
	w.rows, w.future = int64(block.Rows), nil
	return nil
}
