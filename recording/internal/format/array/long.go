package array

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/long"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// longDecoder reads a frame that has a series, a time and a value on each row. It does what package long does for text,
// and leaves the samples where they lie.
type longDecoder struct {
	*frame
	stored sample.Type
	value  column
	series []series
	read   cursor
}

// series lists the frame's rows that belong to one.
type series struct {
	rows []int32
	// steps has each row's place in its channel. It is nil while each row is the next step, which placed counts.
	steps  []int64
	placed int64
}

func (f *frame) openLong(s *format.Source) error {
	d := &longDecoder{frame: f, stored: s.Stored, value: f.columns[f.roles.Values[0]]}
	if in := &f.arrays.Input; in.Rows > math.MaxInt32 {
		return fmt.Errorf("it has %d rows, and the limit for a long frame is %d", in.Rows, math.MaxInt32)
	} else if f.roles.Values[0] < f.levels || in.Words[f.roles.Values[0]-f.levels] != nil {
		return message.Errorf("the values must be a column of numbers, and %q is not; name one with --value-column", d.value.name)
	}
	d.value = columnOfSamples(&f.arrays.Input, s.Stored, f.roles.Values[0]-f.levels)
	g, err := group(pick.At(f.columns, f.roles.Series), f.arrays.Input.Rows)
	if err != nil {
		return err
	}
	d.series = g.series()
	s.Decoder, s.Stored, s.Transposable = d, s.Stored.LosslessFloat(), false
	s.Info.Long, s.Info.Encoding = true, s.Info.Encoding+", long"
	s.TimeWidth, s.Clock = 0, nil
	if f.arrays.Input.SpellsRows {
		s.TimeWidth = 1
	}
	if len(f.roles.Time) > 0 {
		s.LastTimes = d.lastTimes
	}
	format.SetChannels(&s.Info, g.channels)
	return d.checkGuess()
}

// checkGuess refuses a doubtful guess at the series, unless some row is no later than the one before it.
func (d *longDecoder) checkGuess() error {
	if !d.roles.Doubtful || len(d.series) == 1 {
		return nil
	}
	var order clock.Order
	times := d.columns[d.roles.Time[0]]
	for row := range d.arrays.Input.Rows {
		if order.Add(times.time(row), "") <= 0 || row > 0 && times.identity(row) == times.identity(row-1) {
			return nil
		}
	}
	return long.Doubt(d.top, d.roles)
}

// A cursor has the place that a reader or a writer has reached in each series.
type cursor []int

// upTo goes on through a series, and gives the place of each of its rows before a step, with the row's own step.
func (c *cursor) upTo(all []series, index int, end int64) iter.Seq2[int, int64] {
	if *c == nil {
		*c = make(cursor, len(all))
	}
	s, next := &all[index], &(*c)[index]
	return func(yield func(int, int64) bool) {
		for ; *next < len(s.rows); *next++ {
			step := int64(*next)
			if s.steps != nil {
				step = s.steps[*next]
			}
			if step >= end || !yield(*next, step) {
				return
			}
		}
	}
}

func (d *longDecoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	if chosen.Labels != nil {
		return 0, errors.New("the labels of a long frame cannot be read; pivot it, so that each series is a column")
	}
	b.Blank()
	return b.Rows, d.arrays.Use(func() error {
		for column, index := range chosen.Indices {
			rows := d.series[index].rows
			for place, step := range d.read.upTo(d.series, index, b.Start+int64(b.Rows)) {
				if step == format.Skipped {
					continue
				}
				i := int(step-b.Start)*b.Channels + column
				b.Set(i, d.stored.Value(d.value.identity(int(rows[place]))))
				if b.TimeWidth > 0 {
					b.Times[i] = strconv.Itoa(int(rows[place]))
				}
			}
		}
		return nil
	})
}

func (d *longDecoder) lastTimes(index int) (times []string) {
	rows := d.series[index].rows
	d.use(func() {
		for _, row := range rows[max(len(rows)-clock.Recent, 0):] {
			times = append(times, d.columns[d.roles.Time[0]].text(int(row)))
		}
	})
	return times
}

// ReadTimes implements format.Placeable.
func (d *longDecoder) ReadTimes(times []clock.Time, index int, first int64) {
	timeOf := d.columns[d.roles.Time[0]].time
	d.use(func() {
		for i, row := range d.series[index].rows[first:][:len(times)] {
			times[i] = timeOf(int(row))
		}
	})
}

// Put implements format.Placeable.
func (d *longDecoder) Put(index int, step int64) {
	s := &d.series[index]
	if s.steps == nil && step == s.placed {
		s.placed++
		return
	}
	if s.steps == nil {
		s.steps = make([]int64, s.placed, len(s.rows))
		for i := range s.steps {
			s.steps[i] = int64(i)
		}
	}
	s.steps = append(s.steps, step)
}
